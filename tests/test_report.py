import http.client
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from drawings import LETTERS, ROOT

ODD = "<img src=x onerror=alert(1)>&$title"
TABLE = ROOT / "tests/fixtures/golden/table.png"


class Page(HTMLParser):
    """Each card's attributes, text and tags."""

    def __init__(self, path="page.html"):
        super().__init__()
        self.cards, self.tags, self.addresses = [], set(), []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("href", "src")]
        if tag == "article":
            self.cards.append(dict(attributes) | {"text": "", "tags": []})
        elif self.cards:
            self.cards[-1]["tags"].append(tag)

    def handle_data(self, data):
        if self.cards and self.lasttag != "script":
            self.cards[-1]["text"] += f"{data}|"

    @property
    def failed(self):
        return ["data-failed" in card for card in self.cards]


def letters(*names):
    for name in names:
        Path(f"{name}.json").write_text(json.dumps(LETTERS[name].tolist()))
    return [f"{name}.json" for name in names]


@pytest.fixture
def detected(cli):
    """A page of an L, a broken file and a T, under a concept whose every name is markup."""
    concept = {"name": ODD, "parts": {"</svg><b>": "Line", "b": "Line"}, "relations": [["</svg><b>", "perp_edge", "b"]]}
    Path("odd.json").write_text(json.dumps(concept))
    Path(f"{ODD}.json").write_text("[[1, 2], [3]]")
    first, last = letters("Lshape", "Tshape")
    return cli("detect", "odd.json", first, f"{ODD}.json", last, "--background", 0, "--report", "page.html")


def test_a_page_has_every_image_with_its_parts_and_graph_and_users_text_stays_text(detected):
    page = Page()
    assert detected.code == 1 and page.failed == [False, True, True]
    assert [card["tags"].count("image") for card in page.cards] == [2, 0, 2]
    assert all(text in page.cards[0]["text"] for text in (ODD, "|</svg><b>|", "perp_edge 1.00"))
    assert f"{ODD}.json" in page.cards[1]["text"] and "row 1 has 1 cells" in page.cards[1]["text"]
    assert "img" not in page.tags and all(address.startswith("data:") for address in page.addresses)


def test_a_classification_fails_if_its_winner_is_not_present(cli):
    cli(
        "classify", *letters("Eshape", "Tshape"), "--among", "Eshape,Fshape", "--background", 0, "--report", "page.html"
    )
    assert Page().failed == [False, True] and "Eshape 1.00, Fshape 0.00" in Page().cards[0]["text"]


def test_an_answer_shows_its_steps_and_is_checked_against_a_file_that_has_one(cli):
    cli("ask", "How many vertical lines are there?", *letters("Lshape"), "--background", 0, "--report", "page.html")
    assert Page().failed == [False] and "answer: 1|" in Page().cards[0]["text"] and "table" in Page().tags
    Path("images").mkdir(), shutil.copy(TABLE, "images")
    asked = [{"image_filename": "table.png", "question": "Is there a thing?", "answer": each} for each in (True, "no")]
    Path("questions.json").write_text(json.dumps({"questions": asked}))
    cli("ask", "--questions", "questions.json", "images", "--report", "page.html")
    assert Page().failed == [False, True] and "answer: yes; the file says no" in Page().cards[1]["text"]


EXPERIMENT = """
name: mine
trials:
  - {label: Ours, task: detect, data: hard-letters, n: 2}
  - {label: Broken, task: detect, data: hard-letters, n: 2, rule: statistics, presence: false}
  - {label: Chosen, task: classify, data: letters, among: [Eshape, Fshape, Ashape], n: 1}
"""


def test_an_experiment_shows_each_example_even_if_it_was_finished_before(cli):
    Path("mine.yaml").write_text(EXPERIMENT)
    cli("experiment", "mine.yaml", "-o", "run")
    log = Path("run/examples.jsonl").read_text()
    assert cli("experiment", "mine.yaml", "-o", "run", "--report", "page.html").code == 0
    page = Page()
    assert page.failed == [False, False, True, True, False] and Path("run/examples.jsonl").read_text() == log
    assert page.cards[0]["text"].startswith("Ours: example 0") and page.cards[-1]["tags"].count("image") == 2


def test_a_report_is_refused_before_any_work_if_it_is_no_html_or_is_an_input(cli):
    (name,) = letters("Lshape")
    run = cli("detect", "Lshape", name, "--report", "page.pdf")
    assert (run.code, run.out, run.err) == (2, "", "error: page.pdf: a report is saved as .html\n")
    assert "would overwrite an input" in cli("detect", "Lshape", name, "--report", name).err


@pytest.fixture
def browser(tmp_path):
    """Chromium, through WebDriver on loopback."""
    if not (shutil.which("chromedriver") and shutil.which("chromium")):
        pytest.skip("needs chromium and chromedriver")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
    flags += ["--disable-component-update", "--no-first-run", f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        port = next(
            int(found[1]) for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line))
        )

        def send(path, body, method="POST"):
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
            connection.request(method, path, json.dumps(body))
            return json.load(connection.getresponse())["value"]

        try:
            options = {"goog:chromeOptions": {"args": flags, "binary": shutil.which("chromium")}}
            session = send("/session", {"capabilities": {"alwaysMatch": options}})["sessionId"]
            yield lambda path, **body: send(f"/session/{session}/{path}", body)
            send(f"/session/{session}", {}, "DELETE")
        finally:
            driver.terminate()


def test_in_a_browser_the_page_sorts_and_filters_and_fetches_nothing(detected, browser):
    def titles(*clicked):
        for selector in clicked:
            (element,) = browser("element", using="css selector", value=selector).values()
            browser(f"element/{element}/click")
        script = "return [...document.querySelectorAll('h2')].map(each => each.firstChild.textContent)"
        return browser("execute/sync", script=script, args=[])

    browser("url", url=Path("page.html").absolute().as_uri())
    found, broken, absent = titles()
    assert (found, broken, absent) == ("Lshape.json", f"{ODD}.json", "Tshape.json")
    assert titles("option[value='1']") == [broken, absent, found]
    assert titles("option[value='-1']", "#failures") == [absent, broken]
    assert titles("option[value='0']", "#failures") == [found, broken, absent]
    assert browser("execute/sync", script="return performance.getEntriesByType('resource')", args=[]) == []
    assert browser("se/log", type="browser") == []
