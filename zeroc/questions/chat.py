"""Asking an OpenAI-compatible server for one reply, through the ``openai`` client."""

import os
import re
import time
from base64 import b64encode
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from zeroc.core.errors import ProgramError, UsageError, first_line

_RETRIES = 3
#: The longest Retry-After, in seconds, that every allowed release of the client keeps to.
_LONGEST_WAIT = 60
#: Statuses that every other question would get too.
_FOR_ALL = (401, 402, 403, 404)
#: A value in the address's query may be a key if it has this many characters.
_SECRET_LENGTH = 8


class NoReply(ProgramError, UsageError):
    """The server failed on one question, and may well answer the next."""


class Reply(NamedTuple):
    """A completion's text, and whether the server cut it short."""

    text: str
    cut_off: bool


def _key() -> str:
    key = os.environ.get("ZEROC_LLM_KEY", "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError("ZEROC_LLM_KEY has a line break, or another character that no key has")
    return key


def _fault(response: Any) -> dict[str, Any]:
    """Return the error that a response's body holds, whatever its status. It is empty if there is none."""
    try:
        body = response.json()
    except ValueError:
        return {}
    body = body[0] if isinstance(body, list) and body else body
    fault = body.get("error") if isinstance(body, dict) else None
    return fault if isinstance(fault, dict) else {"message": fault} if fault else {}


def _words(fault: Any) -> Any:
    """Return a server's own words for its error."""
    return fault.get("message") or fault.get("detail") or fault if isinstance(fault, dict) else fault


def _wait(response: Any) -> float:
    """Return the seconds of Retry-After, which is a number or a date."""
    asked = response.headers.get("retry-after", "0")
    with suppress(ValueError):
        return float(asked)
    with suppress(ValueError):
        return parsedate_to_datetime(asked).timestamp() - time.time()
    return 0.0


def _is_spent(response: Any) -> bool:
    """Tell a spent quota from a busy server, which has the same status."""
    fault = _fault(response)
    return "insufficient_quota" in (fault.get("code"), fault.get("type"))


def _steer(response: Any) -> None:
    """Tell the client what a response means, before it decides whether to ask again."""
    response.read()
    if response.is_success:  # A gateway sends 200 before its model has answered.
        code = str(_fault(response).get("code"))
        if re.fullmatch(r"[45]\d\d", code):
            response.status_code = int(code)
        elif _is_spent(response):
            response.status_code = 429
    if _is_spent(response) or _wait(response) > _LONGEST_WAIT:
        response.headers["x-should-retry"] = "false"


def _text(content: Any) -> str:
    """Return a message's text, which may come in pieces."""
    if isinstance(content, str):
        return content
    return "".join(piece["text"] for piece in content if piece["type"] == "text")


class Chat:
    """One server. It remembers the options that the server rejects."""

    def __init__(self, url: str, timeout: float) -> None:
        try:
            import openai
        except ImportError as error:
            raise UsageError('--llm needs the openai client: install the extra with pip install ".[llm]"') from error
        self.openai, self.address = openai, urlsplit(url)
        self.host = self.address.netloc.rpartition("@")[2]
        self.rejected: set[str] = set()
        self.reached = False
        path = self.address.path.rstrip("/").removesuffix("/chat/completions")
        hooks: Any = {"request": [self._address], "response": [_steer]}

        class Client(openai.OpenAI):
            @property
            def default_headers(self) -> dict[str, Any]:
                """Take none from OPENAI_ variables, whose text may not even encode. ``_address`` sets the true ones."""
                return {"Authorization": "unused"}

        self.client = Client(
            base_url=f"{self.address.scheme}://{self.host}{path}",
            api_key="unused",
            timeout=timeout,
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, event_hooks=hooks),
        )

    def _authorization(self) -> str:
        if self.address.username or self.address.password:
            login = unquote(f"{self.address.username or ''}:{self.address.password or ''}")
            return f"Basic {b64encode(login.encode()).decode()}"
        return _key() and f"Bearer {_key()}"

    def _address(self, request: Any) -> None:
        """Give a request the user's query, and only our headers."""
        if self.address.query:
            request.url = request.url.join(f"?{self.address.query}")
        request.headers.clear()
        request.headers["Host"] = request.url.netloc.decode()
        request.headers["User-Agent"] = "zeroc-toolkit"
        request.headers["Accept"] = request.headers["Content-Type"] = "application/json"
        request.headers["Content-Length"] = str(len(request.content))
        if authorization := self._authorization():
            request.headers["Authorization"] = authorization

    def _quoted(self, words: object) -> str:
        """Return another's words as one short line, without the keys that they may repeat."""
        values = [value for _, value in parse_qsl(self.address.query) if len(value) >= _SECRET_LENGTH]
        password = unquote(self.address.password or "")
        secrets = [_key(), password, self._authorization().partition(" ")[2], self.address.query, *values]
        text = str(words)
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            text = text.replace(secret, "...")
        return " ".join(text.split())[:300]

    def _said(self, status: int, told: object) -> str:
        return f"the language model at {self.host} answered {status}: {self._quoted(told)}"

    def _refusal(self, response: Any, told: object) -> UsageError:
        """Return the error for a status: one that stops the run, if the next question would fare no better."""
        said = self._said(response.status_code, told)
        if _wait(response) > _LONGEST_WAIT:
            return UsageError(f"{said}; it asks for a wait of {_wait(response):.0f} s")
        return UsageError(said) if response.status_code in _FOR_ALL or _is_spent(response) else NoReply(said)

    def _reply(self, answer: Any) -> Reply:
        if fault := getattr(answer, "error", None):
            raise NoReply(self._said(200, _words(fault)))
        choice = answer.choices[0]
        if choice.finish_reason == "error":
            raise NoReply(self._said(200, _words(getattr(choice, "error", "it failed within its reply"))))
        return Reply(_text(choice.message.content or ""), choice.finish_reason in ("length", "content_filter"))

    def reply(self, model: str, messages: list[Any], **options: Any) -> Reply:
        """Send the messages. An option that a refusal names is left out, or for ``max_tokens`` renamed."""
        openai = self.openai
        _key()  # Within a request, a bad one would pass for a failed connection.
        if "max_tokens" in self.rejected and "max_tokens" in options:
            options["max_completion_tokens"] = options["max_tokens"]
        sent = {name: value for name, value in options.items() if name not in self.rejected}
        # The client's errors are not chained to ours, since a traceback would print what they quote.
        try:
            answer = self.client.chat.completions.create(model=model, messages=messages, **sent)
            self.reached = True
            return self._reply(answer)
        except openai.APIStatusError as error:
            self.reached = True
            told = _words(_fault(error.response) or error.body) or error.response.reason_phrase
            named = [name for name in sent if re.search(rf"\b{name}\b", f"{told} {error.param}")]
            if not named or error.status_code not in (400, 422):
                raise self._refusal(error.response, told) from None
        except openai.APITimeoutError:
            waited = f"no answer in {self.client.timeout} s; raise --llm-timeout"
            raise NoReply(f"the language model at {self.host}: {waited}") from None
        except openai.APIConnectionError as error:
            cause = self._quoted(first_line(error.__cause__ or error))
            raise (NoReply if self.reached else UsageError)(f"the language model at {self.host}: {cause}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NoReply(f"the server at {self.host} did not send a chat completion") from None
        self.rejected.update(named)
        return self.reply(model, messages, **options)
