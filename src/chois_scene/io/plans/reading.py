"""Reads a plan file, and names the field of any mistake in it."""

import json
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ...errors import InputError
from . import schema as plan_schema
from .schema import PlanFile, StoredPerson
from .writing import FORMAT

LARGEST_BYTES = 20_000_000
MISTAKES_TOLD = 4


def read_document(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_BYTES + 1)
        if len(content) > LARGEST_BYTES:
            raise InputError(f"It is larger than any plan: the limit is {LARGEST_BYTES // 10**6} MB.")
        return json.loads(content, object_pairs_hook=_each_once)
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.") from error
    except json.JSONDecodeError as error:
        hint = "JSON has straight double quotes, no comments, and no comma after a last item"
        raise InputError(
            f"It is not JSON at line {error.lineno}, column {error.colno}: {error.msg}. {hint}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not JSON text in UTF-8: {error}.") from error


def validated(document: Any) -> PlanFile:
    if not isinstance(document, Mapping):
        raise InputError('A plan is a JSON object, such as {"steps": [{"action": "walk", "goal": [2, 3]}]}.')
    if isinstance(document.get("format"), int) and document["format"] > FORMAT:
        raise InputError(f"It has plan format {document['format']}; this release reads {FORMAT}. Upgrade.")
    if "blocked" in document and not document.get("steps"):
        raise InputError("It records a task that could not be planned, and has no `steps`.")
    if "checks" in document:  # a run's record has a plan's keys among its own
        document = _only(document, PlanFile)
        if isinstance(document.get("also"), list):
            document["also"] = [
                _only(one, StoredPerson) if isinstance(one, Mapping) else one for one in document["also"]
            ]
    try:
        return PlanFile.model_validate(document)
    except ValidationError as error:
        mistakes = [_told(mistake) for mistake in error.errors()]
        more = [f"There are {len(mistakes) - MISTAKES_TOLD} more."] if len(mistakes) > MISTAKES_TOLD else []
        raise InputError(" ".join(mistakes[:MISTAKES_TOLD] + more)) from None


def _only(document: Mapping[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if key in model.model_fields}


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise InputError(f"`{key}` is given twice in one place. Keep the one that you mean.")
    return dict(pairs)


def _told(mistake: Mapping[str, Any]) -> str:
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in mistake["loc"]).lstrip(".")[:120]
    if mistake["type"] == "missing":
        return f"`{field}` is missing."
    if mistake["type"] == "extra_forbidden":
        models = (one for one in vars(plan_schema).values() if isinstance(one, type) and issubclass(one, BaseModel))
        key = str(mistake["loc"][-1])
        known = {name for model in models for name in model.model_fields} - {key}
        close = "".join(f" Did you mean `{name}`?" for name in get_close_matches(key.lower(), known, 1, 0.7))
        return f"`{field}` is not a field there.{close}"
    wanted = "Input should be an object, in braces" if mistake["type"] == "model_type" else mistake["msg"]
    wanted = wanted.removeprefix("Value error, ")
    given = json.dumps(mistake["input"], default=str)
    return f"`{field}` is {given[:40]}{'...' if len(given) > 40 else ''}: {wanted[0].lower()}{wanted[1:]}."
