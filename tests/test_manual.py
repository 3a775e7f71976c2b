import re

import pytest
from drawings import ROOT

import zeroc

PAGES = [
    *ROOT.glob("*.md"),
    *(path for folder in ("docs", "datasets", "zeroc") for path in sorted((ROOT / folder).rglob("*.md"))),
]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_code_names_only_pages_that_exist():
    sources = [*(ROOT / "zeroc").rglob("*.py"), *(ROOT / "experiments").glob("*.yaml")]
    named = {name for source in sources for name in re.findall(r"docs/[\w/]+\.md", source.read_text())}
    assert named and not {name for name in named if not (ROOT / name).exists()}


def test_the_tutorial_finds_one_boat_and_after_its_edit_both(tmp_path):
    edited = tmp_path / "Sailboat.yaml"
    edited.write_text(re.search(r"```yaml Sailboat.yaml\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)[1])
    page = zeroc.scene(ROOT / "docs/examples/notebook.jpg")
    acquired = zeroc.acquire(ROOT / "docs/examples/boat.png")
    assert [len(zeroc.detect(page, concept).instances) for concept in (acquired, edited)] == [1, 2]
