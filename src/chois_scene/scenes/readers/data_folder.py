"""The files that a scene's file may name: those in or below its folder. A URL is never fetched."""

import os
import re
from functools import cached_property
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from .limits import checked_bytes

_URL = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)


def absolute(path: Path) -> Path:
    """With the links among its folders followed, but not the file's own, whose target may have no useful name."""
    return Path(os.path.realpath(path.parent), path.name)


class DataFolder:
    def __init__(self, anchor: Path) -> None:
        """The folder of `anchor`, which is a scene's file or a data set's config."""
        self.anchor = absolute(anchor)
        self.problems: dict[str, None] = {}
        """Why each file that was asked for in vain is not there, in order."""

    def holds(self, path: Path) -> bool:
        """Whether a path lies in the folder. A link must lead into the folder, or into the store behind it."""
        named, target = absolute(path), Path(os.path.realpath(path))
        if target.is_relative_to(self.anchor.parent):
            return True
        return named.is_relative_to(self.anchor.parent) and any(map(target.is_relative_to, self._stores))

    def find(self, name: str, beside: Path | None = None) -> Path:
        """The file that a name means, as written, or with Windows' slashes, or else by its last part alone."""
        if _URL.match(name):
            problem = f"{name} is a URL, which is never fetched"
        else:
            written = PureWindowsPath(unquote(name.strip()))
            folders = dict.fromkeys([beside or self.anchor.parent, self.anchor.parent])
            spellings = name.strip(), written.as_posix(), written.name, "/".join(written.parts[-2:])
            for place in (folder / spelling for folder in folders for spelling in spellings):
                if os.path.isfile(place) and self.holds(place):  # noqa: PTH113  (Path's raises on too long a name)
                    return absolute(place)
            problem = f"{name} is not in the folder of {self.anchor.name}"
        self.problems[problem] = None
        raise FileNotFoundError(problem)

    def read(self, name: str) -> bytes:
        return checked_bytes(self.find(name))

    @cached_property
    def _stores(self) -> list[Path]:
        """Where the contents are kept, if the folder's files are links: Hugging Face's cache, git-annex, or `cp -s`."""
        stores = [Path(os.path.realpath(self.anchor)).parent]
        for above in self.anchor.parents:
            stores.append(above / ".git" / "annex" / "objects")
            if above.name == "snapshots":
                stores += [above.parent / "blobs", above.parent.parent / "blobs"]  # the repository's, and the cache's
        return stores
