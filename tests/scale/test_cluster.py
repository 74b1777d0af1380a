"""Against a real `dask scheduler` and `dask worker` processes on loopback."""

import gzip
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from stories import stories

import burstlm
from burstlm.base import cluster, memory
from burstlm.text import shards

distributed = pytest.importorskip("distributed")

DOCUMENTS = stories(0, 240)
SETTINGS = {"order": 3, "tokens": "whitespace"}
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.client = distributed.Client(scheduler_file=folder / "scheduler.json", timeout=300)
        self.address = self.client.scheduler.address

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)
        )

    def staffed(self):
        for _ in range(2 - len(self.client.nthreads())):
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny")
        self.client.wait_for_workers(2, timeout=300)
        return self


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    dask = Dask(tmp_path_factory.mktemp("dask"))
    yield dask
    dask.client.close()
    for process in dask.processes:
        process.kill()
        process.wait()


@pytest.fixture
def dask(running):
    return running.staffed()


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """A file to cut, a compressed one and some records, by a path that workers could not follow."""
    monkeypatch.setattr(shards, "_LEAST_BYTES", 1)
    monkeypatch.setattr(shards, "_MOST_BYTES", 7000)
    monkeypatch.chdir(tmp_path)
    folder = Path("corpus")
    folder.mkdir()
    (folder / "a.txt").write_text("\n\n".join(DOCUMENTS[:140]))
    (folder / "b.txt.gz").write_bytes(gzip.compress("\n\n".join(DOCUMENTS[140:160]).encode()))
    (folder / "c.jsonl").write_text(records(DOCUMENTS[160:]))
    return folder


def records(documents):
    return "".join(json.dumps({"text": text}) + "\n" for text in documents)


def url(path):
    return Path(path).absolute().as_uri()


def listing(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def test_training_gives_the_same_file_and_leaves_nothing_else(cli, corpus, dask):
    options = "--order", 3, "--tokens", "whitespace", "--static", "--json"
    expected = cli("train", corpus, "-o", "here.blm", *options).json
    options += "--scheduler", dask.address
    assert cli("train", url(corpus), "-o", url("there.blm"), *options).json == expected
    assert Path("there.blm").read_bytes() == Path("here.blm").read_bytes()
    assert listing() == ["corpus", "here.blm", "there.blm"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
def test_what_is_private_stays_so(corpus, dask, tmp_path):
    Path("c.blc").touch(0o600)
    burstlm.count_to_file("c.blc", corpus, **SETTINGS, scheduler=dask.client)
    assert Path("c.blc").stat().st_mode & 0o777 == 0o600
    with cluster.connected(dask.client, None, temp_dir=tmp_path) as workers:
        assert workers.new_path("any").parent.stat().st_mode & 0o777 == 0o700


def test_python_with_earlier_counts_and_limits(corpus, dask):
    earlier = burstlm.count(stories(1, 20), **SETTINGS)
    settings = {"counts": earlier, "static": True, "min_count": 3, "smoothing": "jelinek-mercer"}
    model = burstlm.train(corpus, scheduler=dask.client, shared_dir=".", **settings)
    assert model.checksum == burstlm.train(corpus, **settings).checksum
    counts = burstlm.count(corpus, counts=earlier, scheduler=dask.client, shared_dir=".")
    assert counts.info() == burstlm.count(corpus, counts=earlier).info()
    assert listing() == ["corpus"]


@pytest.mark.parametrize("job", ["count", "filter"])
def test_a_worker_killed_midway_changes_nothing(corpus, dask, job):
    """Both workers are held inside a job that has written its file, and then one is killed."""
    model = burstlm.train(DOCUMENTS[:50], static=True, **SETTINGS)
    for number in range(6):
        Path(corpus, f"{number}.jsonl").write_text(records(DOCUMENTS[number::6]))

    def run(name, **more):
        if job == "count":
            burstlm.count_to_file(f"{name}.counts", corpus, **SETTINGS, **more)
            return Path(f"{name}.counts").read_bytes()
        tally = burstlm.filter_documents(model, corpus, name, max_perplexity=150, **more)
        return tally, {path.name: path.read_bytes() for path in Path(name).iterdir()}

    def hold(gate):
        from burstlm.base import files

        def held(*arguments, move=files._move):
            Path(gate, str(os.getpid())).touch()
            while Path(gate).exists():
                time.sleep(0.01)
            move(*arguments)

        files._move, files.unheld = held, files._move

    def release():
        from burstlm.base import files

        files._move = files.unheld

    gate = Path("gate").absolute()
    gate.mkdir()
    dask.client.run(hold, gate)
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(run, "there", scheduler=dask.address)
        while len(listing(gate)) < 2 and not result.done():
            time.sleep(0.01)
        psutil.Process(int(listing(gate)[0])).kill()
        gate.rename("opened")
        dask.client.run(release, on_error="ignore")
        assert result.result() == run("here")


@pytest.mark.parametrize(
    "settings", [{}, {"order": 3, "unit": "sentence"}, {"words": ["n3", "w1 w1", "zzz"]}], ids=str
)
def test_adaptation_tables_are_the_same(corpus, dask, settings):
    expected = burstlm.adaptation(corpus, tokens="whitespace", **settings)
    table = burstlm.adaptation(corpus, tokens="whitespace", scheduler=dask.address, **settings)
    np.testing.assert_equal(dict(table), dict(expected))


def test_failures_are_explained_and_leave_nothing(cli, corpus, dask):
    scheduler = "--scheduler", dask.address
    assert "in one place" in cli("adaptation", corpus, "--variants", "w1,w2", *scheduler).err
    assert "standard input" in cli("train", "-", "-o", "m.blm", *scheduler).err
    with pytest.raises(burstlm.BurstlmError, match="must be in files"):
        burstlm.count(DOCUMENTS, scheduler=dask.address)
    with pytest.raises(burstlm.BurstlmError, match="cannot see"):
        burstlm.count(corpus, scheduler=dask.address, shared_dir="memory://only-here")
    Path("m.blm").write_text("earlier")
    Path(corpus, "bad.txt").write_bytes(b"fine\n\xff\n")
    assert "bad.txt, line 2" in cli("train", corpus, "-o", "m.blm", *scheduler).err
    assert (listing(), Path("m.blm").read_text()) == (["corpus", "m.blm"], "earlier")


def test_local_workers(cli, corpus):
    options = "--tokens", "whitespace", "--json", "-o", "c.blc"
    assert (
        cli("count", corpus, *options, "--scheduler", "local").json
        == cli("count", corpus, *options).json
    )


def test_busy_local_workers_get_the_memory_of_idle_ones(monkeypatch, tmp_path):
    monkeypatch.setenv("BURSTLM_THREADS", "2")
    with cluster.connected("local", tmp_path, "4G") as workers:
        limits = [workers.run("", lambda: memory.current().limit, [()] * jobs) for jobs in (3, 1)]
    assert limits == [[2 << 30] * 3, [(4 << 30) - memory.RUNTIME]]
