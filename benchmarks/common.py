"""What every benchmark needs: the data folder, plain copies of corpora and timing."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

BURSTLM = [sys.executable, "-m", "burstlm"]


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """Peak resident memory."""
    output: str


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of corpora: see benchmarks/README.md")
    return parser


@contextmanager
def workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="burstlm-benchmark-") as folder:
        yield Path(folder)


def plain_copy(data: Path, name: str, work: Path, blank_lines: bool = True) -> Path:
    """Decompress, say, `imdb/train.txt`. KenLM's copy must have no blank lines."""
    source = min(data.glob(f"{name}*"), default=None)
    if source is None:
        sys.exit(f"{data} has no {name}. See benchmarks/README.md.")
    target = work / (("" if blank_lines else "lines-") + name.replace("/", "-"))
    with xopen(source, "rb") as reader, target.open("wb") as writer:
        writer.writelines(line for line in reader if blank_lines or line.strip())
    return target


def run(*command: object) -> Run:
    """Time a whole process."""
    words = list(map(str, command))
    if not shutil.which(words[0]):
        sys.exit(f"{words[0]} is not on the PATH. See benchmarks/README.md.")
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{messages.read()}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Run(seconds, usage.ru_maxrss * unit / 1e6, output.read())


def best_time(jobs: Sequence[Callable[[], object]], repeats: int = 5) -> list[float]:
    """Each job's fastest run. Rivals take turns, so that a slow spell hits them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best
