"""The one exception that users meet."""

import importlib
import sys
from types import ModuleType


class BurstlmError(ValueError):
    """Bad input or a bad setting. The message gives the place, the cause and the remedy."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # This Python's own pip finds burstlm installed, and so fetches the extra alone.
        raise BurstlmError(
            f"{purpose} needs {module.partition('.')[0]}. "
            f'Run: {sys.executable} -m pip install "burstlm[{extra}]"'
        ) from error


def require_at_least(least: float, **settings: float) -> None:
    for name, value in settings.items():
        if not value >= least:
            raise BurstlmError(f"{name.replace('_', ' ')} is {value}. Give {least} or more.")
