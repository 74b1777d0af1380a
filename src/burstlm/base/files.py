"""Writing a file so that its path holds either the old content or all of the new."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from burstlm.base.errors import BurstlmError
from burstlm.base.urls import as_path, is_url, location

PathLike: TypeAlias = str | os.PathLike[str]

_REMEDIES = {
    errno.ENOSPC: "Free some space or choose another path.",
    errno.EACCES: "Choose another path. On Windows, a file cannot be replaced while it is in use.",
}


def require_writable(path: PathLike) -> None:
    """Refuse a bad output path before the work that would fill it is done."""
    target = as_path(path)
    if target.is_dir():
        raise BurstlmError(f"{path} is a folder. Give the name of a file to write.")
    if is_url(path):
        return  # Object stores have no folders, and tell their rules only when they are broken.
    if not target.parent.is_dir():
        raise BurstlmError(f"{path}: there is no folder {target.parent}. Create it first.")
    if target.exists() and not target.is_file():
        raise BurstlmError(f"{path} is not an ordinary file. Give the name of a file to write.")
    if not os.access(target.parent, os.W_OK):
        raise BurstlmError(f"{path}: you may not write in {target.parent}. Choose another folder.")
    if target.exists() and not os.access(target, os.W_OK):
        raise BurstlmError(f"{path} is read-only. Remove it first, or choose another name.")


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` once the block has ended without error."""
    require_writable(path)
    local = not is_url(path)
    target = Path(path).resolve() if local else as_path(path)
    draft = target.with_name(f"{hidden_name()}.part")
    try:
        with _write_errors(path), draft.open("xb" if local else "wb") as file:
            if local:
                _copy_mode(target, draft)  # Private content is private while it is written, too.
            yield file
            if local:
                file.flush()
                os.fsync(file.fileno())
        with _write_errors(path):
            _move(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def put_in_place(draft: PathLike, path: PathLike) -> None:
    """End as `atomic_write` does, with a file that another process wrote near `path`."""
    source, target = as_path(draft), as_path(path).resolve()
    with _write_errors(path):
        if not is_url(path):
            _copy_mode(target, source)
        _move(source, target)


def hidden_name() -> str:
    """For work in progress, which readers of a folder pass over."""
    return f".burstlm-{secrets.token_hex(6)}"


def _copy_mode(earlier: Path, draft: Path) -> None:
    if earlier.exists():
        shutil.copymode(earlier, draft)


def _move(source: Any, target: Any) -> None:
    if is_url(location(source)):
        source.fs.mv(source.path, target.path)
    else:
        source.replace(target)


@contextmanager
def _write_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BurstlmError(
            f"{path} could not be written: {str(error.strerror or error).rstrip('.')}. Any earlier "
            f"file is unchanged. {_REMEDIES.get(error.errno or 0, 'Choose another path.')}"
        ) from error
