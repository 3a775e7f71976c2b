"""Setting users' text in figures: in an installed font that has each character, or else spelled out."""

from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text

_USUAL = "DejaVu Sans"


@cache
def _fonts() -> list[tuple[str, str]]:
    """List the families and their files: the usual one, and then the system's, the plainest first."""
    shipped = Path(get_data_path())
    # Matplotlib's others are for formulas, or draw a box for every character.
    installed = [each for each in fontManager.ttflist if not Path(each.fname).is_relative_to(shipped)]
    upright = [each for each in installed if each.style == "normal" and Path(each.fname).is_file()]
    upright.sort(key=lambda each: (each.weight != 400, "Sans" not in each.name, each.name))
    return [(_USUAL, str(shipped / "fonts/ttf/DejaVuSans.ttf")), *((each.name, each.fname) for each in upright)]


@cache
def _family(character: str) -> str | None:
    return next((name for name, file in _fonts() if get_font(file).get_char_index(ord(character))), None)


def _spelled(character: str) -> str:
    if "\udc80" <= character <= "\udcff":  # A byte of a file's name that is not UTF-8.
        return f"\\x{ord(character) - 0xDC00:02x}"
    if character == "\n" or " " <= character <= "~" or _family(character):
        return character
    return character.encode("unicode_escape").decode()


def spelled(text: str) -> str:
    """Write each character that no font has as its escape."""
    return "".join(map(_spelled, text))


def lettered(figure: Figure) -> Figure:
    """Give each text of a figure the fonts that it needs."""
    for text in figure.findobj(Text):
        words = spelled(text.get_text())
        needed = {_family(character) or _USUAL for character in words if not character.isascii()}
        text.set_text(words)
        if needed - {_USUAL}:
            text.set_fontfamily([_USUAL, *sorted(needed - {_USUAL})])
    return figure
