"""The language-model front end, against a mock server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from drawings import LETTERS

import zeroc
from zeroc.reasoning import llm

GOOD = "Count them.\n<program>count(Object, lambda x: line(x) and vertical(x</program>"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serve ``replies`` in turn: text, a status code, raw bytes, or None to stall."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            mock.requests.append(
                (
                    self.path,
                    self.headers["Authorization"],
                    json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
                )
            )
            reply = mock.replies.pop(0)
            if reply is None:
                done.wait(5)
                return
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(
                reply
                if isinstance(reply, bytes)
                else json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
            )

        def log_message(self, *_):
            pass

    def parse(sentence):
        root = SimpleNamespace(text=sentence.split()[0], pos_="VERB")
        return [SimpleNamespace(text=word, dep_="dep", head=root, children=[root]) for word in sentence.split()]

    monkeypatch.setattr(llm, "_spacy", lambda name: parse)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    mock, done = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    mock.requests, mock.replies, mock.url = [], [], f"http://127.0.0.1:{mock.server_port}/v1"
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
    assert ask(server).answer == ask(server).answer == "2" and len(server.requests) == 3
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
        ([500], "answered 500"),
        ([302], "answered 302"),
        ([b"<html>"], "did not send a chat completion"),
        ([None], "--llm-timeout"),
    ],
)
def test_a_failing_server_gets_one_line(server, replies, cause):
    server.replies = list(replies)
    with pytest.raises(zeroc.ZeroCError, match=cause):
        ask(server, timeout=0.2 if replies == [None] else 30)
    assert len(server.requests) == len(replies)


def test_the_command_uses_a_server_only_when_one_is_named(server, cli, tmp_path):
    (tmp_path / "h.json").write_text(json.dumps(LETTERS["Hshape"].tolist()))
    server.replies = [GOOD]
    assert cli("ask", "Tally the uprights", "h.json").code == 2 and not server.requests
    assert cli("ask", "Tally the uprights", "h.json", "--llm", server.url, "--json").records[0]["answer"] == "2"
    assert "not an http" in cli("ask", "Tally the uprights", "h.json", "--llm", "localhost").err
