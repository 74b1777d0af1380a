"""Writing a file so that its path holds either the old content or all of the new."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from burstlm.base.errors import BurstlmError
from burstlm.base.urls import as_path, is_url, location, move

PathLike: TypeAlias = str | os.PathLike[str]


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


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` once the block has ended without error."""
    require_writable(path)
    local = not is_url(path)
    target = Path(path).resolve() if local else as_path(path)
    draft = target.with_name(f".burstlm-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb" if local else "wb") as file:
            if local and target.exists():
                shutil.copymode(target, draft)
            yield file
            if local:
                file.flush()
                os.fsync(file.fileno())
        move(location(draft), location(target))
    except OSError as error:
        raise BurstlmError(
            f"{path} could not be written: {error.strerror or error}. "
            "Any earlier file is unchanged. Free some space or choose another path."
        ) from error
    finally:
        draft.unlink(missing_ok=True)
