"""Recipes and configs: YAML files checked by pydantic, with one-line errors."""

from io import StringIO
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError

from zeroc.errors import UsageError, first_line, hint
from zeroc.files import decode

T = TypeVar("T")


class Settings(BaseModel):
    """A frozen group of options that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _ordered(span: tuple[Any, Any]) -> tuple[Any, Any]:
    if span[0] > span[1]:
        raise ValueError("a range is [least, greatest]")
    return span


Span = Annotated[tuple[float, float], AfterValidator(_ordered)]
IntSpan = Annotated[tuple[int, int], AfterValidator(_ordered)]


def locate(name: str | Path, shipped: dict[str, Path], what: str) -> Path:
    """Return the file called ``name``, or else the shipped file that goes by that name."""
    if Path(name).is_file():
        return Path(name)
    if str(name) in shipped:
        return shipped[str(name)]
    advice = hint(str(name), shipped) or f"; the shipped ones are {', '.join(sorted(shipped))}"
    raise UsageError(f"{name}: no such {what}{advice}")


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML file that holds one mapping."""
    try:
        document = YAML(typ="safe", pure=True).load(decode(path.read_bytes()))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f":{mark.line + 1}" if mark else ""
        raise UsageError(f"{path}{line}: {getattr(error, 'problem', None) or first_line(error)}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {first_line(error)}") from error
    if not isinstance(document, dict):
        raise UsageError(f"{path}: expected keys and values, such as 'seed: 0'")
    return document


def validate(kind: type[T] | Any, document: Any, source: object) -> T:
    """Check ``document`` against a settings class, or a union of them."""
    try:
        return TypeAdapter(kind).validate_python(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        raise UsageError(f"{source}: {place + ': ' if place else ''}{cause}") from error


def to_yaml(settings: BaseModel) -> str:
    """Spell out every option, defaults included."""
    writer, text = YAML(typ="safe", pure=True), StringIO()
    writer.default_flow_style, writer.width = None, 110
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(settings.model_dump(mode="json"), text)
    return text.getvalue()
