"""Asking an OpenAI-compatible server for one reply, through the ``openai`` client."""

import os
import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from zeroc.core.errors import ProgramError, UsageError, first_line

_RETRIES = 3
#: Statuses that every other question would get too.
_FOR_ALL = (401, 403, 404)


class NoReply(ProgramError, UsageError):
    """The server failed on one question, and may well answer the next."""


class Reply(NamedTuple):
    """A completion's text, and whether the server cut it short."""

    text: str
    cut_off: bool


def _told(error: Any) -> str:
    """Return a server's own words for its error, as one short line."""
    body = error.body
    told = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
    return " ".join(str(told or error.response.reason_phrase).split())[:300]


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
        self.openai, self.host = openai, urlsplit(url).netloc.rpartition("@")[2]
        self.rejected: set[str] = set()
        self.reached = False
        # Questions and the key go only to the address that the user named, and OPENAI_API_KEY goes nowhere.
        self.client = openai.OpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key="unused",
            timeout=timeout,
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def reply(self, model: str, messages: list[Any], **options: Any) -> Reply:
        """Send the messages. An option that a refusal names is left out, or for ``max_tokens`` renamed."""
        openai, key = self.openai, os.environ.get("ZEROC_LLM_KEY")
        if "max_tokens" in self.rejected and "max_tokens" in options:
            options["max_completion_tokens"] = options["max_tokens"]
        sent = {name: value for name, value in options.items() if name not in self.rejected}
        headers: Any = dict.fromkeys(("Authorization", "OpenAI-Organization", "OpenAI-Project"), openai.Omit())
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        try:
            answer = self.client.chat.completions.create(model=model, messages=messages, extra_headers=headers, **sent)
            choice = answer.choices[0]
            self.reached = True
            return Reply(_text(choice.message.content or ""), choice.finish_reason in ("length", "content_filter"))
        except openai.APIStatusError as error:
            self.reached = True
            told = _told(error).replace(key, "...") if key else _told(error)
            named = [name for name in sent if re.search(rf"\b{name}\b", f"{told} {error.param}")]
            if named and error.status_code in (400, 422):
                self.rejected.update(named)
                return self.reply(model, messages, **options)
            failure = UsageError if error.status_code in _FOR_ALL else NoReply
            raise failure(f"the language model at {self.host} answered {error.status_code}: {told}") from error
        except openai.APITimeoutError as error:
            waited = f"no answer in {self.client.timeout} s; raise --llm-timeout"
            raise NoReply(f"the language model at {self.host}: {waited}") from error
        except openai.APIConnectionError as error:
            cause = first_line(error.__cause__ or error)
            raise (NoReply if self.reached else UsageError)(f"the language model at {self.host}: {cause}") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise NoReply(f"the server at {self.host} did not send a chat completion") from error
