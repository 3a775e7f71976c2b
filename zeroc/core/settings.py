"""Recipes and configs: YAML files checked by pydantic, with one-line errors."""

from collections.abc import Sequence
from contextlib import suppress
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from zeroc.core.errors import UsageError, first_line, hint
from zeroc.core.files import as_typed, decode

T = TypeVar("T")


class Settings(BaseModel):
    """A frozen group of options that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def _ordered(span: tuple[Any, Any]) -> tuple[Any, Any]:
    if span[0] > span[1]:
        raise ValueError("a range is [least, greatest]")
    return span


Span = Annotated[tuple[float, float], AfterValidator(_ordered)]
IntSpan = Annotated[tuple[int, int], AfterValidator(_ordered)]
#: A share of a whole, or a chance.
Share = Annotated[float, Field(ge=0, le=1)]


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
        document = YAML(typ="safe", pure=True).load(as_typed(decode(path.read_bytes())))
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f":{mark.line + 1}" if mark else ""
        raise UsageError(f"{path}{line}: {getattr(error, 'problem', None) or first_line(error)}") from error
    except (OSError, ValueError, TypeError, AssertionError, OverflowError, RecursionError) as error:
        raise UsageError(f"{path}: {first_line(error)}") from error
    if not isinstance(document, dict):
        raise UsageError(f"{path}: expected keys and values, such as 'seed: 0'")
    return document


def overlaid(under: Any, over: Any) -> Any:
    """Lay one document over another: mappings merge, and anything else is replaced."""
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {name: overlaid(under.get(name), value) for name, value in over.items()}


def _line(source: object, place: Sequence[int | str]) -> str:
    """Return ":7" for the line of a YAML file at which a fault's place, or the most of it that is there, begins."""
    if not isinstance(source, Path) or source.suffix == ".json" or not source.is_file():
        return ""
    node = YAML(typ="safe", pure=True).compose(as_typed(decode(source.read_bytes())))
    line = ""
    for step in place:
        if isinstance(node, MappingNode):
            at, node = next(((name, value) for name, value in node.value if name.value == step), (None, node))
        elif isinstance(node, SequenceNode) and isinstance(step, int) and not _repeats(node) and step < len(node.value):
            at = node = node.value[step]
        else:
            break
        line = f":{at.start_mark.line + 1}" if at else line
    return line


def _repeats(listed: SequenceNode) -> bool:
    """Tell whether some entry stands for several, so that numbers no longer match the file's."""
    return any(
        name.value == "each" for entry in listed.value if isinstance(entry, MappingNode) for name, _ in entry.value
    )


def _known_keys(document: Any, place: Sequence[int | str]) -> set[str]:
    """Return the keys of the kind of settings that the mapping at a place most resembles."""
    for step in place:
        with suppress(LookupError, TypeError):
            document = document[step]
    kinds: list[type[Settings]] = [Settings]
    for kind in kinds:
        kinds += kind.__subclasses__()
    given = set(document) if isinstance(document, dict) else set()
    shared = [len(given & kind.model_fields.keys()) for kind in kinds]
    return {
        name for kind, count in zip(kinds, shared, strict=True) if count == max(shared) for name in kind.model_fields
    }


def fault_at(name: str, cause: str) -> ValidationError:
    """Make the error that a validator of a whole mapping raises about one of its keys."""
    fault: Any = {"type": "value_error", "loc": (name,), "input": name, "ctx": {"error": cause}}
    return ValidationError.from_exception_data("settings", [fault])


def validate(kind: type[T] | Any, document: Any, source: object) -> T:
    """Check ``document`` against a settings class, or a union of them."""
    try:
        return TypeAdapter(kind).validate_python(document)
    except ValidationError as error:
        # Where a value may be of several kinds, the kind that it came nearest to has the deepest fault.
        fault = max(error.errors(), key=lambda each: (len(each["loc"]), each["type"] != "missing"))
        where = fault["loc"]
        about = fault.get("ctx", {})
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = f"unknown key{hint(str(where[-1]), _known_keys(document, where[:-1]) - {where[-1]})}"
        elif fault["type"].startswith("union_tag"):
            where = (*where, about["discriminator"].strip("'()"))
            choices = about.get("expected_tags", "").replace("'", "")
            advice = hint(about.get("tag", ""), choices.split(", ")) or f"; use one of {choices}"
            cause = f'unknown kind "{about["tag"]}"{advice}' if "tag" in about else "this key is needed"
        place = ".".join(str(step) for step in where if "[" not in str(step))
        raise UsageError(
            f"{source}{_line(source, where)}: {place + ': ' if place else ''}{' '.join(cause.split())}"
        ) from error


def to_yaml(settings: BaseModel) -> str:
    """Spell out every option, defaults included."""
    writer, text = YAML(typ="safe", pure=True), StringIO()
    writer.default_flow_style, writer.width = None, 110
    writer.representer.sort_base_mapping_type_on_output = False
    writer.dump(settings.model_dump(mode="json"), text)
    return text.getvalue()
