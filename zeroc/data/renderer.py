"""The renderer, which is an extra."""

from types import ModuleType

from zeroc.core.errors import UsageError


def load_mitsuba() -> ModuleType:
    """Import the renderer, which is an extra."""
    try:
        import drjit
        import mitsuba
    except ImportError as error:
        raise UsageError('rendering needs Mitsuba: install the extra with pip install ".[render]"') from error
    mitsuba.set_variant("scalar_rgb")
    drjit.set_thread_count(1)  # Frames this small leave further threads spinning.
    return mitsuba
