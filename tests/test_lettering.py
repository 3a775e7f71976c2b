"""Any name can be drawn: in a font that has it, or spelled out, and never as boxes."""

import io
import json
import os
import sys
import warnings
from pathlib import Path

import pytest
from drawings import LETTERS
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import get_data_path
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text

import zeroc
from zeroc.figures import lettering


def forget_fonts():
    lettering._fonts.cache_clear()
    lettering._family.cache_clear()


@pytest.fixture
def no_fonts(monkeypatch):
    """Leave matplotlib with only the fonts that it ships."""
    shipped = [each for each in fontManager.ttflist if Path(each.fname).is_relative_to(get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", shipped)
    forget_fonts()
    yield
    forget_fonts()


def install_font(path, character):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 800))
    pen.lineTo((1000, 0))
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "one"])
    builder.setupCharacterMap({ord(character): "one"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "one": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "one": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "One Sign", "styleName": "Regular"})
    builder.setupOS2(usWeightClass=400)
    builder.setupPost()
    builder.save(path)
    fontManager.addfont(path)


def drawn(figure):
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # Matplotlib warns of each character that it draws as a box.
        figure.savefig(io.BytesIO(), format="png", dpi=30)
    return [text.get_text() for text in figure.findobj(Text)]


def test_a_character_is_set_in_a_font_that_has_it_or_else_spelled(no_fonts, tmp_path):
    install_font(tmp_path / "one.ttf", "猫")
    concept = zeroc.Concept.from_dict({"name": "猫é犬", "parts": {"猫": "Line", "犬": "Line"}})
    texts = drawn(zeroc.draw(concept))
    assert "猫é\\u72ac" in texts and "猫\nLine" in texts and "\\u72ac\nLine" in texts


@given(st.text(st.characters(exclude_categories=()), max_size=8))
def test_any_text_is_drawn_with_no_box(text):
    figure = Figure((1, 1))
    figure.text(0, 0, text, parse_math=False)
    assert drawn(lettering.lettered(figure)) == [lettering.spelled(text)]
    assert lettering.spelled(lettering.spelled(text)) == lettering.spelled(text)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_file_whose_name_is_not_utf8_is_drawn(cli, suffix):
    name = os.fsdecode(b"caf\xe9.json")
    Path(name).write_text(json.dumps(LETTERS["Lshape"].tolist()))
    result = cli("detect", "Lshape", name, "--model", "exact", "--json", "--figure", f"out.{suffix}")
    assert (result.code, result.err) == (0, "") and Path(f"out.{suffix}").stat().st_size > 1000
    assert suffix != "svg" or "caf\\xe9.json" in Path("out.svg").read_text(encoding="utf-8")
