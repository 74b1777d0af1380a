"""Notices and progress. Both are silent about the user's text, and neither goes to stdout."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[int], None]
Display: TypeAlias = Callable[[str, int | None], AbstractContextManager[Advance]]


_quiet: ContextVar[bool] = ContextVar("quiet", default=False)


@contextmanager
def quietly() -> Iterator[None]:
    """No notices from this thread: for work that repeats what the user has been told about."""
    before = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(before)


def notify(message: str) -> None:
    """Tell the user something that is not an error, through the `burstlm` logger."""
    if not _quiet.get():
        logging.getLogger("burstlm").warning(message)


@contextmanager
def _no_display(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps: None


_display: Display = _no_display


def show_progress_with(display: Display | None) -> None:
    """Choose how progress is drawn. By default, and with None, it is not."""
    global _display
    _display = display or _no_display


def progress(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A stage of long work. Call what it yields with the number of steps just done."""
    return _display(description, total)
