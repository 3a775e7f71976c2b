"""The language-model front end, against a mock server on loopback."""

import json
import threading
import time
import traceback
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from drawings import LETTERS

import zeroc
from zeroc.questions import llm

pytest.importorskip("openai")
PROGRAM = "count(Object, lambda x: line(x) and vertical(x))"
DRAFT = "<program>count(Object, lambda x: line(x))</program>"
GOOD = "Count them.\n<program>count(Object, lambda x: line(x) and vertical(x</program>"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serve ``replies`` in turn: content, a choice, (status, message, headers), raw bytes, or None to stall."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            mock.requests.append(
                (
                    self.path,
                    self.headers["Authorization"],
                    json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
                )
            )
            mock.headers.append(str(self.headers))
            reply = mock.replies.pop(0)
            if reply is None:
                done.wait(5)
                return
            status, told, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, "", {})
            choice = reply if isinstance(reply, dict | bytes) else {"message": {"content": reply}}
            self.send_response(status)
            for name, value in ({"Location": "/elsewhere", "Content-Type": "application/json"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            body = (
                {"choices": [choice]}
                if status == 200
                else {"error": told if isinstance(told, dict) else {"message": told}}
            )
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    def parse(sentence):
        root = SimpleNamespace(text=sentence.split()[0], pos_="VERB")
        return [SimpleNamespace(text=word, dep_="dep", head=root, children=[root]) for word in sentence.split()]

    llm._chat.cache_clear()
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setenv("OPENAI_API_KEY", "for another server")
    monkeypatch.setattr(llm, "_spacy", lambda name: parse)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    mock, done = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    mock.requests, mock.replies, mock.url = [], [], f"http://127.0.0.1:{mock.server_port}/v1"
    mock.waits, mock.headers = waits, []
    threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
    yield mock
    done.set()
    mock.shutdown()
    mock.server_close()


def ask(server, **options):
    return zeroc.ask(
        LETTERS["Hshape"], "Tally the uprights", model="exact", llm=zeroc.LanguageModel(server.url, "tiny", **options)
    )


def test_it_resamples_until_a_program_suits_the_model_and_then_caches(server, monkeypatch):
    monkeypatch.setenv("ZEROC_LLM_KEY", "secret")
    server.replies = ["No idea.", "<program>count(Object, lambda x: upright(x))</program>", GOOD]
    assert ask(server, spacy="a").answer == ask(server, spacy="a").answer == "2" and len(server.requests) == 3
    path, key, body = server.requests[0]
    assert (path, key, body["model"], body["temperature"], body["top_p"]) == (
        "/v1/chat/completions",
        "Bearer secret",
        "tiny",
        0.6,
        0.9,
    )
    assert (
        "uprights dep Tally VERB [Tally]" in body["messages"][-1]["content"]
        and "hshape" in body["messages"][0]["content"]
    )
    assert len({request[2]["seed"] for request in server.requests}) == 3


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        (["<program>1 + 1</program>"] * 5, "no valid program in 5 tries"),
        ([(500, "out of\nmemory")] * 4, "answered 500: out of memory"),
        ([(401, "bad key")], "answered 401: bad key"),
        ([(400, "the prompt is too long")], "answered 400: the prompt is too long"),
        ([(302, "")], "answered 302"),
        ([b"<html>"], "did not send a chat completion"),
        ([None] * 4, "--llm-timeout"),
    ],
)
def test_a_failing_server_gets_one_line(server, replies, cause):
    server.replies = list(replies)
    with pytest.raises(zeroc.ZeroCError, match=cause):
        ask(server, timeout=0.2 if replies[0] is None else 30)
    assert len(server.requests) == len(replies)


def test_the_command_uses_a_server_only_when_one_is_named(server, cli, tmp_path):
    (tmp_path / "h.json").write_text(json.dumps(LETTERS["Hshape"].tolist()))
    server.replies = [GOOD]
    assert cli("ask", "Tally the uprights", "h.json").code == 2 and not server.requests
    assert cli("ask", "Tally the uprights", "h.json", "--llm", server.url, "--json").records[0]["answer"] == "2"
    assert "not an http" in cli("ask", "Tally the uprights", "h.json", "--llm", "localhost").err


@pytest.mark.parametrize(
    "reply",
    [
        f"```python\n{PROGRAM}\n```",
        f"<program>\n```\n{PROGRAM}\n```\n</program>",
        f"<program>`{PROGRAM}`</program>",
        f"<think>Perhaps {DRAFT}.</think>{GOOD}",
        f"Perhaps {DRAFT}.</think>\n```{PROGRAM}```",
        [
            {"type": "thinking", "thinking": DRAFT},
            {"type": "text", "text": GOOD[:20]},
            {"type": "text", "text": GOOD[20:]},
        ],
    ],
)
def test_fences_reasoning_and_parts_are_read(server, reply):
    server.replies = [reply]
    assert ask(server).program == PROGRAM and server.requests[0][1] is None


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"message": {"content": DRAFT}, "finish_reason": "length"}, "was cut off"),
        ("<program>count(Object, lambda x: line(x", "ends within its program"),
        (f"{DRAFT} No: <program>count(Object, lambda x: line(x", "ends within its program"),
        (f"<think>Perhaps {DRAFT}, but", "ends within its reasoning"),
        (f"<think>{DRAFT}</think>I give up.", "no <program>"),
        ({"message": {"content": None, "reasoning_content": DRAFT}}, "no <program>"),
    ],
)
def test_an_unfinished_reply_is_neither_run_nor_cached(server, reply, cause):
    server.replies = [reply] * 5 + [reply, GOOD]
    with pytest.raises(zeroc.ProgramError, match=cause):
        ask(server)
    assert ask(server).answer == "2" and not server.replies
    assert (server.requests[-1][2]["max_tokens"] > 512) == (cause == "was cut off")


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_when_it_says(server, status):
    server.replies = [(status, "busy", {"Retry-After": "7"}), GOOD]
    assert ask(server).answer == "2" and sum(server.waits) == pytest.approx(7, abs=0.2)


def test_options_that_a_server_rejects_are_left_out_from_then_on(server):
    server.replies = [
        (400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
        (400, "'temperature' does not support 0.6 with this model."),
        "No idea.",
        GOOD,
    ]
    assert ask(server).answer == "2"
    assert set(server.requests[-1][2]) == {"model", "messages", "top_p", "seed", "max_completion_tokens"}


def test_one_failed_question_stops_no_other(server, cli, tmp_path):
    server.replies = [(400, "not that one"), GOOD]
    translator = zeroc.LanguageModel(server.url)
    failed, answered = zeroc.ask_all(LETTERS["Hshape"], ["One", "Two"], model="exact", llm=translator)
    assert "not that one" in failed.error and answered.answer == "2"

    thing = {"size": "large", "color": "red", "material": "metal", "shape": "cube", "3d_coords": [0, 0, 0]}
    (tmp_path / "scenes.json").write_text(json.dumps({"scenes": [{"image_index": 0, "objects": [thing]}]}))
    (tmp_path / "q.json").write_text(json.dumps({"questions": [{"image_index": 0, "question": q} for q in "AB"]}))
    server.replies = [*[(503, "down")] * 4, "<program>count(Object, lambda x: big(x))</program>"]
    run = cli("ask", "--questions", "q.json", "scenes.json", "--llm", server.url, "--json")
    assert run.code == 1 and "503: down" in run.records[0]["error"] and run.records[1]["answer"] == "1"


def test_a_parse_is_added_only_when_a_parser_is_named(server, monkeypatch, cli):
    server.replies = [GOOD, GOOD]
    assert ask(server, spacy="a").answer == "2"
    monkeypatch.delattr(llm, "_spacy")
    assert ask(server).answer == "2"
    parsed, plain = (request[2]["messages"] for request in server.requests)
    assert "Dependency parse" in parsed[-1]["content"] and "Dependency parse" not in str(plain)
    assert "give --llm too" in cli("ask", "Is there a line?", "h.json", "--spacy", "a").err


@pytest.mark.parametrize("value", ["theirs", "theirs \u2026 caf\xe9"])
def test_no_openai_setting_of_the_environment_is_sent_or_stops_a_request(server, monkeypatch, value):
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", f"X-Gateway: {value}\nAuthorization: Bearer {value}\nUser-Agent: theirs"
    )
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", value)
    server.replies = [(503, "busy"), GOOD]
    assert ask(server).answer == "2" and len(server.headers) == 2
    assert not any("theirs" in each or "authorization" in each.lower() for each in server.headers)


@pytest.mark.parametrize("key", ["sk-hush ", "sk-hush\r", " sk-hush\r\n"])
def test_the_space_around_a_key_is_no_part_of_it(server, monkeypatch, key):
    monkeypatch.setenv("ZEROC_LLM_KEY", key)
    server.replies = [GOOD]
    assert ask(server).answer == "2" and server.requests[0][1] == "Bearer sk-hush"


@pytest.mark.parametrize(
    ("key", "reply", "cause"),
    [
        ("sk-hush\nmore", None, "ZEROC_LLM_KEY has a line break"),
        ("sk-hush\u2026", None, "ZEROC_LLM_KEY has a line break"),
        ("sk-hush\r", (401, "sk-hush is no key"), "401: ... is no key"),
        ("sk-hush-1234", (401, "x" * 290 + " sk-hush-1234"), "401: xxx"),
        ("sk-hush", b'{"error": "sk-hush is no key"}', "200: ... is no key"),
    ],
)
def test_no_error_shows_a_key(server, monkeypatch, key, reply, cause):
    monkeypatch.setenv("ZEROC_LLM_KEY", key)
    server.replies = [reply]
    with pytest.raises(zeroc.ZeroCError, match=cause) as caught:
        ask(server)
    assert "hush" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("tail", ["", "/", "/chat/completions"])
def test_a_query_and_a_login_go_as_they_were_given_and_are_not_shown(server, tail):
    query = "?api-version=1&key=hush%2Bhush&tag=a&tag=b"
    server.url = server.url.replace("//", "//me:p%40ss@") + tail + query
    server.replies = [(403, "neither hush+hush nor p@ss will do")]
    with pytest.raises(zeroc.UsageError, match=r"at 127.0.0.1:\d+ answered 403: neither \.\.\. nor \.\.\. will do"):
        ask(server)
    assert server.requests[0][:2] == (f"/v1/chat/completions{query}", "Basic bWU6cEBzcw==")


def test_an_error_under_status_200_is_taken_for_what_it_is(server):
    server.replies = [b'{"error": {"code": 502, "message": "upstream is down"}}', GOOD]
    assert ask(server).answer == "2"
    server.replies = [{"message": {"content": DRAFT}, "finish_reason": "error"}]
    with pytest.raises(zeroc.ZeroCError, match="failed within its reply"):
        ask(server, seed=1)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((429, {"message": "pay up", "code": "insufficient_quota"}), "429: pay up"),
        ((402, "no credit"), "402: no credit"),
        (b'{"error": {"code": 401, "message": "who?"}}', "401: who"),
        ((429, "busy", {"Retry-After": "90"}), "a wait of 90 s"),
        ((503, "down", {"Retry-After": formatdate(time.time() + 50_000, usegmt=True)}), r"a wait of \d{5} s"),
    ],
)
def test_what_waiting_will_not_mend_is_asked_once_and_stops_the_run(server, reply, cause):
    server.replies = [reply] * 8
    with pytest.raises(zeroc.UsageError, match=cause):
        list(zeroc.ask_all(LETTERS["Hshape"], ["One", "Two"], model="exact", llm=zeroc.LanguageModel(server.url)))
    assert len(server.requests) == 1 and not server.waits
