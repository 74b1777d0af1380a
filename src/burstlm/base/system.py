"""What the operating system says about memory, open files and scratch space."""

import ctypes
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_MOST_OPEN_FILES = 10_240  # macOS refuses more.

RETURNS_PAGES = sys.platform == "linux"
"""Whether mapped pages leave a process when it asks. Elsewhere they stay until memory is short."""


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
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)


def allow_open_files() -> None:
    """Each mapped file stays open, and a process starts with leave for 1,024, or 256 on macOS."""
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _MOST_OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _MOST_OPEN_FILES)
        if 0 <= allowed < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def total_memory() -> int:
    return min([psutil.virtual_memory().total, *(limit for limit, _ in _containers())])


def usual_budget() -> int:
    """Four fifths of the memory available."""
    left = (limit - used for limit, used in _containers())
    return max(min([psutil.virtual_memory().available, *left]), 0) * 4 // 5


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
    """The limit of each control group around this process, and its use apart from cached files.

    The names are those of the kernel's admin guide: cgroup-v2.rst and cgroup-v1/memory.rst.
    """
    for line in _text_of(_OWN_GROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        root, read = (_GROUPS / "memory", _version_1) if controllers else (_GROUPS, _version_2)
        own = PurePosixPath(path.lstrip("/"))
        # A container may see its own group as the root, under the host's name for it.
        for group in own, *own.parents:
            yield from read(root / group)


def _version_1(group: Path) -> list[tuple[int, int]]:
    statistics = _statistics(group)
    cached = statistics.get("total_active_file", 0) + statistics.get("total_inactive_file", 0)
    used = (_number(group / "memory.usage_in_bytes") or 0) - cached
    # The second tells of a limit on a group further up, which a container cannot see.
    limits = _number(group / "memory.limit_in_bytes"), statistics.get("hierarchical_memory_limit")
    return [(limit, used) for limit in limits if limit]


def _version_2(group: Path) -> list[tuple[int, int]]:
    statistics = _statistics(group)
    cached = statistics.get("active_file", 0) + statistics.get("inactive_file", 0)
    used = (_number(group / "memory.current") or 0) - cached
    limits = _number(group / "memory.max"), _number(group / "memory.high")
    return [(limit, used) for limit in limits if limit]


def _statistics(group: Path) -> dict[str, int]:
    lines = _text_of(group / "memory.stat").splitlines()
    return {name: int(value) for name, value in map(str.split, lines)}


def _number(path: Path) -> int | None:
    """None for "max", and where there is no such file."""
    text = _text_of(path).strip()
    return int(text) if text.isdecimal() else None


def _text_of(path: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(path.read_bytes())
    return ""
