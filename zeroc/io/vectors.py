"""Drawing files of lines as pictures: SVG, PDF, and the pen strokes of Quick, Draw!"""

import gzip
import io
import re
from base64 import b64encode
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import numpy as np
import PIL.Image
from PIL import ImageDraw

from zeroc.core.errors import InputError, first_line, some_of
from zeroc.core.media import Image
from zeroc.io.formats import PICTURE_MARKS
from zeroc.io.image import Failure, Read
from zeroc.io.pictures import from_pillow

#: Inches and points are drawn at this many dots to the inch. A page is then scaled into these sides, and this area.
_DPI, _SIDES, _MOST_PIXELS = 144, (512, 8192), 16_000_000
_UNITS = {"": 1, "px": 1, "in": _DPI, "pt": _DPI / 72, "pc": _DPI / 6, "cm": _DPI / 2.54, "mm": _DPI / 25.4}
_CSS_DPI, _MOST_SVG = 96, 64_000_000
_SVG = "http://www.w3.org/2000/svg"
#: A colour that follows the viewer's theme, as diagram editors write it. The light theme's comes first.
_THEMED = re.compile(r"light-dark\(\s*((?:[^(),]|\([^()]*\))+),(?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
#: Pen strokes are drawn in a square of this side, with this margin and this pen, from so many samples a pixel.
_SQUARE, _MARGIN, _PEN, _SAMPLES = 200, 12, 3, 4


def _scale(width: float, height: float) -> float:
    """Return the factor that brings a page within the limits."""
    if not (0 < width < np.inf and 0 < height < np.inf):
        raise InputError("the page has no area")
    longer = max(width, height)
    return min(float(np.clip(longer, *_SIDES)) / longer, (_MOST_PIXELS / width / height) ** 0.5)


def _sealed(content: bytes, passed: list[str]) -> ElementTree.Element:
    """Parse an SVG, and take out each link to a picture outside it. They are added to ``passed``."""
    root = ElementTree.fromstring(content)  # This parser opens no DTD and no outside entity.
    if root.tag == "svg":
        root.set("xmlns", _SVG)
    elif root.tag != f"{{{_SVG}}}svg":
        raise InputError("not an SVG drawing: its outermost element is no <svg>")
    own = {f"#{element.get('id')}" for element in root.iter()}
    for element in root.iter():
        kind = element.tag.rpartition("}")[2]
        for name in [name for name in element.attrib if name.endswith("href") and kind in ("image", "feImage")]:
            link = element.attrib.pop(name)
            if link.startswith("data:"):
                element.set(name, _inline(link, passed))
            elif kind == "feImage" and link in own and "/" not in link and "\\" not in link:
                element.set(name, link)
            else:
                passed.append(link)
    return root


def _inline(link: str, passed: list[str]) -> str:
    """Write a data URL anew, so that it can be read as nothing else. An SVG in it is sealed too."""
    from urllib.request import DataHandler, Request

    content = DataHandler().data_open(Request(link)).read()
    for mark, kind in PICTURE_MARKS.items():
        if content.startswith(mark):
            return f"data:image/{kind};base64,{b64encode(content).decode()}"
    return f"data:image/svg+xml;base64,{b64encode(ElementTree.tostring(_sealed(content, passed))).decode()}"


def _fit(root: ElementTree.Element) -> tuple[int, int]:
    """Give an SVG the width and the height at which it is drawn, and return them. One with no size fits a square."""
    found = [re.fullmatch(r"\s*([\d.]+(?:e[-+]?\d+)?)([a-z]*)\s*", root.get(name, "")) for name in ("width", "height")]
    lengths = [(float(each[1]) * _UNITS[each[2]], each[2]) for each in found if each and each[2] in _UNITS]
    sides = [float(each) for each in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(lengths) == 2:
        sides = [length for length, _ in lengths]
        own = (length * (1 if _UNITS[unit] == 1 else _CSS_DPI / _DPI) for length, unit in lengths)
        root.attrib.setdefault("viewBox", "0 0 {} {}".format(*own))
    if len(sides) != 2:
        return 2 * _SIDES[0], 2 * _SIDES[0]
    width, height = (max(1, round(_scale(*sides) * side)) for side in sides)
    root.attrib.update(width=str(width), height=str(height))
    return width, height


def from_svg(file: IO[bytes], source: str) -> Read:
    """Draw an SVG. Text is set in the machine's fonts, or else in matplotlib's."""
    import resvg_py

    passed: list[str] = []
    fonts = Path(str(getattr(find_spec("matplotlib"), "origin", ""))).parent / "mpl-data" / "fonts" / "ttf"
    try:
        is_zipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        content = (gzip.GzipFile(fileobj=file) if is_zipped else file).read(_MOST_SVG + 1)
        if len(content) > _MOST_SVG:
            raise InputError("over the limit of 64 MB for an SVG")
        root = _sealed(content.lstrip(), passed)
        width, height = _fit(root)
        drawn = resvg_py.svg_to_bytes(
            _THEMED.sub(r"\1", ElementTree.tostring(root, "unicode")),
            width=width,
            height=height,
            dpi=_CSS_DPI,
            font_dirs=[str(fonts)],
            font_family="STIXGeneral",
            serif_family="STIXGeneral",
            sans_serif_family="DejaVu Sans",
            monospace_family="DejaVu Sans Mono",
        )
        array = from_pillow(PIL.Image.open(io.BytesIO(drawn)))
    except InputError as error:
        return Failure(source, str(error))
    except (ElementTree.ParseError, ValueError, OSError, EOFError, LookupError, RecursionError) as error:
        return Failure(source, f"a damaged SVG: {first_line(error)}")
    warnings = [f"pictures outside the SVG are not loaded: {some_of(passed)}"] if passed else []
    return Image(source, array, tuple(warnings), is_vector=True)


def from_pdf(file: IO[bytes], source: str) -> Iterator[Read]:
    """Draw each page of a PDF as it is needed."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(file.read())
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        yield Failure(source, "the PDF is encrypted; save it without a password" if locked else "a damaged PDF")
        return
    try:
        for number in range(len(document)):
            place = f"{source}[{number}]" if len(document) > 1 else source
            try:
                page = document[number]
                scale = _UNITS["pt"] * _scale(*(_UNITS["pt"] * side for side in page.get_size()))
                array = from_pillow(page.render(scale).to_pil())
                page.close()
            except (pypdfium2.PdfiumError, ValueError) as error:
                yield Failure(place, f"a damaged page: {first_line(error)}")
            else:
                yield Image(place, array, is_vector=True)
    finally:
        document.close()


def from_strokes(drawing: Any, source: str) -> Read:
    """Draw a list of strokes, each a list of x, a list of y, and perhaps a list of times."""
    try:
        strokes = [np.array(stroke[:2], float).T for stroke in drawing]
        points = np.concatenate(strokes)
    except (TypeError, ValueError, KeyError, OverflowError):
        points = np.zeros(0)
    if points.shape[1:] != (2,) or not len(points) or not np.isfinite(points).all():
        return Failure(source, 'expected strokes under "drawing", each a list of x and a list of y of the same length')
    corner, extent = points.min(0), np.ptp(points, axis=0).max() or 1
    canvas = PIL.Image.new("L", (_SAMPLES * _SQUARE,) * 2, 255)
    for stroke in strokes:
        path = _SAMPLES * (_MARGIN + (stroke - corner) / extent * (_SQUARE - 2 * _MARGIN))
        ImageDraw.Draw(canvas).line(path.ravel().tolist(), 0, _SAMPLES * _PEN, "curve")
    return Image(source, from_pillow(canvas.reduce(_SAMPLES)), is_vector=True)
