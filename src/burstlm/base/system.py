"""What the operating system says about memory and scratch space."""

import ctypes
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
# For cgroups 2 and 1: the folder, the limits, the use, and how statistics of the use start.
_VERSION_2 = ("", ("memory.max", "memory.high"), "memory.current", "")
_VERSION_1 = ("memory", ("memory.limit_in_bytes",), "memory.usage_in_bytes", "total_")


class Usage:
    """This process's memory, in bytes."""

    def __init__(self) -> None:
        self._process = psutil.Process()

    def now(self) -> tuple[int, int]:
        """What is resident, and how much of that belongs to files if the system tells."""
        usage = self._process.memory_info()
        return usage.rss, getattr(usage, "shared", usage.rss)


def trim_heap() -> None:
    """glibc keeps freed memory that lies below anything still in use."""
    if psutil.LINUX and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)


def total_memory() -> int:
    return min([psutil.virtual_memory().total, *(limit for limit, _ in _containers())])


def available_memory() -> int:
    left = (limit - used for limit, used in _containers())
    return max(min([psutil.virtual_memory().available, *left]), 0)


def scratch_folder(given: PathLike | None) -> PathLike:
    if given is not None:
        if not Path(given).is_dir():
            raise BurstlmError(f"{given}: there is no such folder for temporary files. Create it.")
        return given
    # Many systems keep /tmp in memory, and /var/tmp is meant for large files.
    if os.name == "posix" and not os.environ.get("TMPDIR") and os.access("/var/tmp", os.W_OK):
        return "/var/tmp"
    with suppress(FileNotFoundError):  # A read-only system can still do what fits in memory.
        return tempfile.gettempdir()
    return "."


def _containers() -> Iterator[tuple[int, int]]:
    """The limit of each control group around this process, and its use apart from cached files."""
    lines = _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if controllers and "memory" not in controllers.split(","):
            continue
        root, limits, use, prefix = _VERSION_1 if controllers else _VERSION_2
        own = PurePosixPath(path.lstrip("/"))
        # A container may see its own group as the root, under the host's name for it.
        for folder in (_GROUPS / root / group for group in (own, *own.parents)):
            for limit in limits:
                with suppress(OSError, ValueError):  # There is no such file, or it says "max".
                    size, used = (int((folder / name).read_text()) for name in (limit, use))
                    cells = (folder / "memory.stat").read_text().split()
                    statistics = dict(zip(cells[::2], map(int, cells[1::2]), strict=True))
                    for kind in "active_file", "inactive_file":
                        used -= statistics.get(prefix + kind, 0)
                    yield size, used
