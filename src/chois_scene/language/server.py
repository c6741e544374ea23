"""A chat-completions server, reached through the `openai` client, with a plain message for each failure."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import AliasPath, BaseModel, Field, ValidationError

from ..errors import InputError
from .answers import LONGEST_REASON, Answer, refusal
from .prompts import Message
from .tokens import fewest_tokens

HOSTED = "https://api.openai.com/v1"
LOCAL_EXAMPLE = "http://127.0.0.1:8080/v1"
TIMEOUT, TIMEOUT_S = "CHOIS_SCENE_LLM_TIMEOUT", 120.0
CONTEXT, CONTEXT_TOKENS = "CHOIS_SCENE_LLM_CONTEXT", {"http": 4096, "https": 16_384}
"""By default, a server on plain http is taken for one's own, with Ollama's usual context."""
LEAST_CONTEXT_TOKENS = 256
"""A prompt that is counted as shorter has not been cut: the server counts only what was not in its cache."""
RESPONSE_FORMAT: Any = {
    "type": "json_schema",
    "json_schema": {"name": "steps", "strict": True, "schema": Answer.model_json_schema()},
}
ADVICE = {
    400: "The model must support JSON schemas, and have a context of at least 4,096 tokens.",
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name, and that OPENAI_BASE_URL ends as its server asks, usually in /v1.",
    429: "That is its rate limit or your quota: try again later.",
}


class ServerError(InputError):
    """No whole answer came, so nothing is known about the instruction."""


class NoAnswerError(ServerError):
    """The server works, but it refused or cut this one request."""


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    """The first of a completion. The client does not check a reply's shape."""

    message: _Message = Field(validation_alias=AliasPath("choices", 0, "message"))
    finish_reason: str | None = Field(None, validation_alias=AliasPath("choices", 0, "finish_reason"))
    prompt_tokens: Any = Field(None, validation_alias=AliasPath("usage", "prompt_tokens"))


@dataclass(frozen=True)
class Server:
    url: str = field(repr=False)
    key: str = field(repr=False)
    timeout_s: float
    context_tokens: int

    @classmethod
    def from_environment(cls) -> "Server":
        url, key = (os.environ.get(name, "").strip() for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY"))
        if not url and not key:
            raise ServerError(
                "--llm needs a server. Set OPENAI_API_KEY to use OpenAI's, or OPENAI_BASE_URL to use another, such as "
                f"{LOCAL_EXAMPLE}. Without --llm, the offline grammar reads the instruction."
            )
        if not re.fullmatch(r"[!-~]*", key):
            raise ServerError("OPENAI_API_KEY has a space or a character that no key has. Copy it again.")
        url = _checked_url(url or HOSTED)
        context_tokens = _checked_context(os.environ.get(CONTEXT) or CONTEXT_TOKENS[urlsplit(url).scheme])
        return cls(url, key, _checked_timeout(os.environ.get(TIMEOUT) or TIMEOUT_S), context_tokens)

    @property
    def address(self) -> str:
        """The URL without its user, password and query, for messages and records."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    def ask(self, model: str, messages: list[Message]) -> str:
        """The text of the model's answer. Raises `ServerError`, or `RefusalError` if the server marks a refusal."""
        choice, fewest = self._completion(model, messages), fewest_tokens(messages)
        read = choice.prompt_tokens
        # Ollama cuts a long prompt without a word. A server that leaves its cache out counts less the second time.
        too_few = isinstance(read, int) and LEAST_CONTEXT_TOKENS <= read < fewest
        if too_few and self._completion(model, messages).prompt_tokens == read:
            advice = f"Give the model a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH=8192), or lower {CONTEXT}."
            raise self._fault(f"read only {read} of the prompt's {fewest} or more tokens", advice, kind=NoAnswerError)
        if choice.message.refusal:
            raise refusal(choice.message.refusal)
        if choice.finish_reason == "length":
            advice = "Give the model a longer context, or give it fewer steps."
            raise self._fault("cut the answer off", advice, kind=NoAnswerError)
        if choice.finish_reason == "content_filter":
            raise self._fault("withheld the answer by its content filter", "Say it in other words.", kind=NoAnswerError)
        return choice.message.content or ""

    def _completion(self, model: str, messages: list[Message]) -> _Choice:
        reply = self._post(model, messages)
        try:
            return _Choice.model_validate_json(reply)
        except ValidationError:
            raise self._fault("did not send a chat completion", "Check OPENAI_BASE_URL.", reply) from None

    def _post(self, model: str, messages: Any) -> str:
        import openai

        parts = urlsplit(self.url)
        local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
        try:
            http = openai.DefaultHttpxClient(trust_env=not local)  # a proxy cannot reach this machine's own server
            client = openai.OpenAI(base_url=self.url, api_key=self.key or "none", http_client=http)
        except Exception as error:  # of the HTTP library's own types, which differ between releases of the client
            advice = "Check OPENAI_BASE_URL, and the proxy and certificate variables."
            raise self._fault(f"cannot be asked ({type(error).__name__})", advice) from None
        try:
            with client:
                # No temperature and no token limit: reasoning models reject the one and think within the other.
                return client.chat.completions.with_raw_response.create(
                    model=model,
                    messages=messages,
                    response_format=RESPONSE_FORMAT,
                    timeout=openai.Timeout(self.timeout_s, connect=min(self.timeout_s, 5.0)),
                ).text
        except openai.APITimeoutError:
            raise self._fault("timed out", f"Check that it is up, or set {TIMEOUT} above {self.timeout_s:g}.") from None
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            advice = ADVICE.get(error.status_code, "Try again later, or look at its log.")
            kind = NoAnswerError if error.status_code in (400, 403, 404) else ServerError  # the prompt, or the model
            raise self._fault(f"answered with status {error.status_code}", advice, said, kind) from None
        except openai.APIError as error:
            advice = "Check that it is up, and OPENAI_BASE_URL."
            raise self._fault("cannot be reached", advice, error.__cause__) from None

    def _fault(self, what: str, advice: str, said: object = None, kind: type[ServerError] = ServerError) -> ServerError:
        """Servers quote a wrong key back, so whatever is secret is blanked."""
        text, parts = " ".join(str(said or "").split()), urlsplit(self.url)
        for secret in filter(None, (self.key, parts.password, unquote(parts.password or ""), parts.query)):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
        detail = f": {text[:LONGEST_REASON]!r}" if text else ""
        return kind(f"The language model's server at {self.address} {what}{detail}. {advice}")


def _checked_url(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.path:
            parts.hostname.encode("idna")
            return url
    raise ServerError(f"OPENAI_BASE_URL is not a web address. It should look like {LOCAL_EXAMPLE}.")


def _checked_context(given: str | int) -> int:
    if re.fullmatch(r"[0-9]{4,9}", str(given).strip()) and int(given) >= 3000:
        return int(given)
    raise ServerError(f"{CONTEXT} must be a whole number of tokens, 3000 or more, such as 8192, not {given!r}.")


def _checked_timeout(given: str | float) -> float:
    with suppress(ValueError):
        if 0 < float(given) <= 86_400:
            return float(given)
    raise ServerError(f"{TIMEOUT} must be a number of seconds, above 0 and up to a day, not {given!r}.")
