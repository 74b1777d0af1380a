"""Notices and progress bars on standard error."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from burstlm.base.messages import Advance, show_progress_with


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: while a bar is drawn, Rich stands in for the stream.
        print(record.getMessage(), file=sys.stderr)


class _Bars:
    """One display for all the stages under way, which vanishes with the last of them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._display: Any = None

    @contextmanager
    def __call__(self, description: str, total: int | None) -> Iterator[Advance]:
        from rich.console import Console
        from rich.progress import Progress

        with self._lock:
            if self._display is None:
                console = Console(stderr=True)
                self._display = Progress(
                    console=console, transient=True, redirect_stdout=sys.stdout.isatty()
                )
                self._display.start()
            display = self._display
            task = display.add_task(description, total=total)
        try:
            yield lambda steps: display.advance(task, steps)
        finally:
            with self._lock:
                display.remove_task(task)
                if not display.tasks:
                    self.clear()

    def clear(self) -> None:
        if self._display is not None:
            self._display.stop()
            self._display = None


@contextmanager
def messages_on_stderr() -> Iterator[None]:
    logger, notices, bars = logging.getLogger("burstlm"), _Notices(), _Bars()
    logger.addHandler(notices)
    show_progress_with(bars if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        bars.clear()  # Ctrl-C or an error can leave a stage open, and the cursor hidden.
        show_progress_with(None)
        logger.removeHandler(notices)
