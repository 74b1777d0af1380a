"""Running jobs on Dask. They read and write files, and only small results reach the client."""

import logging
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from burstlm import __version__
from burstlm.base import memory, threads
from burstlm.base.errors import BurstlmError, import_extra
from burstlm.base.files import PathLike, hidden_name, put_in_place
from burstlm.base.messages import notify, progress
from burstlm.base.urls import absolute, as_path, location

Result = TypeVar("Result")
Scheduler: TypeAlias = Any
""""local", an address such as "tcp://10.0.0.5:8786", or a `distributed.Client`."""

MOST_JOINED = 8
_SHARDS_PER_WORKER = 2
_LEAST_PER_WORKER = 1 << 30
_CONNECT_SECONDS = 10
_MARKER = "shared"  # A file that is in the shared folder for as long as the client waits.
_one_at_a_time = threading.Lock()  # A job uses all of its worker's cores and memory.


@dataclass(frozen=True)
class _Terms:
    """What every job is run with."""

    memory: memory.Size | None
    temp_dir: PathLike | None
    folder: PathLike
    version: str = __version__


class Cluster:
    def __init__(self, client: Any, terms: _Terms, pooled: int | None = None) -> None:
        """Workers on one machine divide the `pooled` bytes among those of them that are busy."""
        self._client, self._terms, self._pooled = client, terms, pooled
        self._paths = 0
        self._told: set[str] = set()

    @property
    def workers(self) -> int:
        return max(len(self._client.nthreads()), 1)

    @property
    def shards_wanted(self) -> int:
        return _SHARDS_PER_WORKER * self.workers

    def new_path(self, name: str) -> PathLike:
        """In a folder that all workers share, and that goes when the cluster is left."""
        self._paths += 1
        return location(as_path(self._terms.folder) / f"{self._paths}-{name}")

    def shared(self, value: Any) -> Any:
        """An argument for many jobs, which each worker unpickles only once."""
        return self._client.submit(pickle.loads, pickle.dumps(value), pure=False)

    def run(
        self, description: str, job: Callable[..., Result], calls: Sequence[Sequence[Any]]
    ) -> list[Result]:
        """Call `job` with each list of arguments. A job whose worker dies is run again."""
        from distributed import KilledWorker, as_completed
        from distributed.client import FutureCancelledError

        terms = self._terms_for(len(calls))
        futures = [self._client.submit(_work, terms, job, *call, pure=False) for call in calls]
        results = {}
        try:
            with progress(description, len(futures)) as advance:
                for future in as_completed(futures, loop=self._client.loop):
                    results[future.key], notices = future.result()
                    future.release()  # Or the death of its worker would have it done again.
                    for notice in [each for each in notices if each not in self._told]:
                        self._told.add(notice)
                        notify(notice)
                    advance(1)
        except KilledWorker as error:
            raise BurstlmError(
                "Every worker that took one job died. See their logs, or give a lower --memory."
            ) from error
        except FutureCancelledError as error:
            raise BurstlmError(
                "The scheduler was lost. Start it again, and run this again."
            ) from error
        finally:
            for future in futures:
                future.release()
        return [results[future.key] for future in futures]

    def joined(
        self, job: Callable[..., Any], paths: Sequence[PathLike], most: int, *more: Any
    ) -> list[PathLike]:
        """Call `job(some paths, new path, *more)` in rounds, until so many files are left."""
        paths = list(paths)
        while len(paths) > most:
            count = max(-(-len(paths) // MOST_JOINED), min(most, self.workers, len(paths) // 2))
            groups = [paths[first::count] for first in range(count)]
            targets = [self.new_path(f"joined{as_path(paths[0]).suffix}") for _ in groups]
            self.run("Merging", job, [(*pair, *more) for pair in zip(groups, targets, strict=True)])
            for path in map(as_path, paths):
                if path.parent == as_path(self._terms.folder):
                    path.unlink()
            paths = targets
        return paths

    def _terms_for(self, jobs: int) -> _Terms:
        if self._pooled is None or not jobs:
            return self._terms
        idle = max(self.workers - jobs, 0)
        share = (self._pooled - idle * memory.RUNTIME) // min(self.workers, jobs)
        return replace(self._terms, memory=max(share, memory.LEAST_BUDGET))


@contextmanager
def connected(
    scheduler: Scheduler,
    shared_dir: PathLike | None,
    limit: memory.Size | None = None,
    temp_dir: PathLike | None = None,
) -> Iterator[Cluster]:
    """`limit` and `temp_dir` are each worker's, but local workers share the limit."""
    from burstlm.base import system

    distributed = import_extra("distributed", "dask", "A scheduler")
    size = None if limit is None else memory.parse_size(limit)
    parent = as_path(absolute(shared_dir or system.scratch_folder(temp_dir)))
    folder = parent / hidden_name()
    with ExitStack() as stack:
        stack.callback(_remove, folder)
        try:
            folder.mkdir(0o777 if shared_dir else 0o700)  # Anyone can look in /var/tmp.
            (folder / _MARKER).write_bytes(b"")
        except OSError as error:
            raise BurstlmError(
                f"Workers cannot exchange files in {parent}: {error.strerror or error}. "
                "Put the output (in Python, shared_dir) somewhere else."
            ) from error
        client, pooled = scheduler, None
        if local := scheduler == "local":
            pooled = size or system.usual_budget()
            count = max(min(threads.thread_count(), pooled // _LEAST_PER_WORKER), 1)
            scheduler = stack.enter_context(_local_cluster(distributed, count))
        if not isinstance(client, distributed.Client):
            client = stack.enter_context(_client(distributed, scheduler))
        if local:
            client.run(_leave_ctrl_c_to_the_client)
        if not client.nthreads():
            notify("The scheduler has no workers yet. Waiting for some.")
        terms = _Terms(limit, temp_dir and absolute(temp_dir), location(folder))
        yield Cluster(client, terms, pooled)


@contextmanager
def connected_for(
    output: PathLike, scheduler: Scheduler, limit: memory.Size | None, temp_dir: PathLike | None
) -> Iterator[tuple[Cluster, PathLike]]:
    """A cluster, and where its result goes. Only the client puts that in the output's place."""
    folder = location(as_path(output).resolve().parent)
    with connected(scheduler, folder, limit, temp_dir) as cluster:
        draft = cluster.new_path(as_path(output).name)
        yield cluster, draft
        put_in_place(draft, output)


@contextmanager
def _local_cluster(distributed: Any, workers: int) -> Iterator[Any]:
    from tempfile import TemporaryDirectory

    import dask.config

    with (
        TemporaryDirectory(prefix="burstlm-") as folder,
        dask.config.set(temporary_directory=folder),
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


def _leave_ctrl_c_to_the_client() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _client(distributed: Any, scheduler: Any) -> Any:
    try:
        return distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise BurstlmError(
            f"No scheduler answers at {scheduler}. Give local, or the address that "
            "`dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from error


def _remove(folder: Path) -> None:
    with suppress(OSError):
        (folder / _MARKER).unlink()
    for _ in range(3):  # A job that is still running may add a file.
        with suppress(OSError):
            for path in folder.iterdir():
                path.unlink(missing_ok=True)
            folder.rmdir()
            return


def _work(terms: _Terms, job: Callable[..., Result], *arguments: Any) -> tuple[Result, list[str]]:
    """On a worker: the job's result, and its notices."""
    from distributed import get_worker

    if terms.version != __version__:
        raise BurstlmError(f"A worker has burstlm {__version__}. Install {terms.version} there.")
    folder = as_path(terms.folder)
    if not (folder / _MARKER).exists():
        raise BurstlmError(
            f"A worker cannot see {folder.parent}. Put the output (in Python, "
            "shared_dir) on storage that all workers share."
        )
    limit = terms.memory
    if limit is None and (allowed := get_worker().memory_manager.memory_limit):
        limit = max(allowed * 3 // 5, memory.LEAST_BUDGET)  # Dask pauses a worker at four fifths.
    notices, logger = BufferingHandler(1 << 20), logging.getLogger("burstlm")
    with _one_at_a_time, memory.memory_limit(limit, terms.temp_dir):
        logger.addHandler(notices)
        try:
            return job(*arguments), [record.getMessage() for record in notices.buffer]
        finally:
            logger.removeHandler(notices)
            if not (folder / _MARKER).exists():  # In an object store, writing brought it back.
                _remove(folder)
