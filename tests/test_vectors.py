"""SVG, PDF, HEIC and pen strokes are read as the pictures that a viewer shows."""

import gzip
import io
import json
from base64 import b64decode, b64encode

import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from PIL import Image

import zeroc
from zeroc.core.media import PICTURES
from zeroc.io.inputs import read_images

TRIANGLE = '<polygon points="10,70 90,70 50,10" fill="none" stroke="black" stroke-width="0.6"/>'
#: A triangle, 64 x 48, written by libheif.
HEIC = b64decode(
    "AAAAHGZ0eXBoZWl4AAAAAG1pZjFoZWl4bWlhZgAAAXVtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAACJpbG9jAAAA"
    "AERAAAEAAQAAAAABmQABAAAAAAAAALcAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAAA5waXRtAAAAAAABAAAA9WlwcnAAAADV"
    "aXBjbwAAAHBodmNDAQQIAAAAn/gAAAAAHvAA/Pz4+AAADwNgAAEAF0ABDAH//wQIAAADAJ/4AAADAAAeugJAYQABACVCAQEECAAAAwCf+AAAAwAA"
    "HsCCBBZbq5Ka5sCAAAAMgAAAAwCEYgABAAZEAcFzwIkAAAATY29scm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xhcAAAAEAA"
    "AAABAAAAMAAAAAEAAAAAAAAAAv////AAAAACAAAADnBpeGkAAAAAAQgAAAAYaXBtYQAAAAAAAAABAAEFgQIDBYQAAAC/bWRhdAAAALMoAa4QwOnI"
    "qz6NkC0SGSmoFudg80OJLCHbwAPAjFvYYUHZCAd86kfyr5HvKGwW34urDvvN34Zio5n6mK79O33nwh7LHYPBT7kEbmY/x7cIsOla5KJp6F1BkMs7"
    "ssqogc+7TXZhdFBf9+3dZUV6RuTNs8PTMft0PwuxA87RI8DgDLB6GoaU/qNZIwyl6ObQpEXx+bvpKnlVjL3i/15/O/rvqIQkYS8/5PeMGu/YTt4V"
    "KzeNuA=="
)


def svg(body, size='viewBox="0 0 100 80"', before=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"{before}<svg {spaces} {size}>{body}</svg>".encode()


def pdf(*pages, inches=(4, 3)):
    with PdfPages(file := io.BytesIO()) as book:
        for corners in pages:
            figure = Figure(inches)
            figure.add_artist(Polygon(corners, fill=False))
            book.savefig(figure)
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def only(content, name="a.svg"):
        (tmp_path / name).write_bytes(content)
        (found,) = read_images([tmp_path / name], PICTURES)
        return found

    return only


def test_each_drawing_of_each_format_is_a_record_that_chooses_sketch(tmp_path):
    three, four = [(0.2, 0.2), (0.8, 0.2), (0.5, 0.8)], [(0.2, 0.2), (0.8, 0.2), (0.8, 0.8), (0.2, 0.8)]
    simplified = {"word": "hat", "drawing": [[[4, 120, 255, 8], [210, 0, 205, 214]]]}
    raw = {"drawing": [[[900.5, 1400], [-20, -25], [0, 80]], [[1400, 1150, 902], [-25, 400, -18], [90, 120, 170]]]}
    (tmp_path / "a.pdf").write_bytes(pdf(four, three))
    (tmp_path / "b.ndjson").write_text(f"{json.dumps(simplified)}\n{json.dumps(raw)}\n")
    (tmp_path / "c.svg").write_bytes(svg('<rect x="20" y="20" width="60" height="40"/>'))
    (tmp_path / "d.svgz").write_bytes(gzip.compress(svg(TRIANGLE)))
    (tmp_path / "e.HEIC").write_bytes(HEIC)
    found = list(zeroc.detect_all(tmp_path, "Triangle"))
    names = ["a.pdf[0]", "a.pdf[1]", "b.ndjson:1", "b.ndjson:2", "c.svg", "d.svgz", "e.HEIC"]
    assert [each.source for each in found] == [str(tmp_path / name) for name in names]
    assert [each.present for each in found] == [False, True, True, True, False, True, True]
    assert {each.model for each in found} == {"sketch"}


def test_a_file_is_known_by_its_first_bytes(read):
    for content in (svg(TRIANGLE, before='<?xml version="1.0"?>\n<!-- 1 2 -->\n'), pdf([(0, 0), (1, 1)]), HEIC):
        assert all(read(content, name).array.min() < 128 for name in ("a.jpg", "a"))


@pytest.mark.parametrize(
    ("size", "shape"),
    [
        ('width="640" height="480"', (480, 640)),
        ('width="4in" height="216pt"', (432, 576)),
        ('viewBox="0 0 0.004 0.002"', (256, 512)),
        ('width="100%" viewBox="0,0,9e6,9e5"', (819, 8192)),
    ],
)
def test_an_svg_is_drawn_at_its_own_size_within_limits(read, size, shape):
    drawn = read(svg('<rect width="50%" height="100%"/>', size)).array
    assert drawn.shape[:2] == shape and (drawn < 128).mean() == pytest.approx(0.5, abs=0.01)


def test_a_pdf_has_two_pixels_to_the_point_within_limits(read):
    shapes = [read(pdf([(0, 0), (1, 1)], inches=size), "a.pdf").array.shape for size in ((4, 3), (200, 5))]
    assert shapes[0][:2] == (432, 576) and shapes[1][1] <= 8193


@pytest.mark.parametrize("family", ["No Such Font", "sans-serif", "monospace"])
def test_text_is_drawn_in_any_font(read, family):
    assert (read(svg(f'<text x="5" y="40" font-family="{family}">Word</text>')).array < 128).mean() > 0.005


def test_white_shapes_on_nothing_keep_their_black_lines_in_the_light_theme(read):
    style = "fill: light-dark(#fff, var(--dark, rgb(9, 9, 9))); stroke: light-dark(rgb(0, 0, 0), rgb(255, 255, 255))"
    drawn = read(svg(f'<rect x="10" y="10" width="80" height="60" style="{style}"/>')).array
    assert 0.01 < (drawn < 128).mean() < 0.1


def test_an_svg_loads_nothing_from_outside_itself(read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (8, 8)).save(black := tmp_path / "black.png")
    (tmp_path / "block.svg").write_bytes(svg('<rect id="all" width="100" height="80"/>'))
    (tmp_path / "block.xml").write_text('<rect width="100" height="80"/>')

    def picture(link, name="href"):
        return f'<image {name}="{link}" width="100" height="80"/>'

    def inline(content):
        return picture("data:;base64," + b64encode(content).decode())

    filtered = f'<filter id="f"><feImage href="{black}"/></filter><rect width="99" height="79" filter="url(#f)"/>'
    links = [picture(black), picture("black.png", "xlink:href"), picture("block.svg"), filtered]
    for body in (*links, inline(svg(picture(black)))):
        found = read(svg(body))
        assert found.array.min() == 255 and "not loaded" in found.warnings[0]
    assert read(svg('<use href="block.svg#all"/>')).array.min() == 255
    assert read(svg(inline(black.read_bytes()))).array.min() == 0
    entity = f'<!DOCTYPE svg [<!ENTITY block SYSTEM "{tmp_path}/block.xml">]>'
    assert "entity" in read(svg("&block;", before=entity)).error


def locked(content):
    """Say that a PDF has a password, which the empty one does not match."""
    keys = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /Root"
    return content.replace(b"/Root", keys.encode())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.svg", svg(TRIANGLE)[:-9], "damaged SVG"),
        ("a.svg", b"<html/>", "not an SVG"),
        ("a.svg", svg("", 'width="0" height="5"'), "no area"),
        ("a.pdf", b"%PDF-1.4\n1 0 obj", "damaged PDF"),
        ("a.pdf", locked(pdf([(0, 0), (1, 1)])), "encrypted"),
        ("a.heic", HEIC[:-40], "damaged picture"),
        ("a.heic", HEIC[:30], "damaged picture"),
        ("a.ndjson", b'{"drawing": [[[1, 2], [3]]]}', "same length"),
        ("a.ndjson", b'{"drawing": []}', "expected strokes"),
    ],
    ids=range(9),
)
def test_a_broken_file_gets_one_line(read, name, content, cause):
    error = read(content, name).error
    assert cause in error and "\n" not in error


def test_strokes_keep_their_proportions(read):
    drawn = read(b'{"drawing": [[[0, 200, 200], [0, 0, 100]], [[50], [50]]]}', "a.ndjson").array
    height, width = np.ptp(np.argwhere(drawn[..., 0] < 128), axis=0)
    assert width / height == pytest.approx(2, abs=0.1)
