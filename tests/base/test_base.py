import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from burstlm.base import kernel, threads
from burstlm.base.arrays import block_sums
from burstlm.base.errors import BurstlmError
from burstlm.base.files import atomic_write
from burstlm.ngram.building import TrieBuilder
from burstlm.ngram.nodes import children_of


def test_stream_keeps_order_and_reads_little_ahead(monkeypatch):
    monkeypatch.setenv("BURSTLM_THREADS", "2")
    source = iter(range(1000))
    results = threads.stream(lambda item: (item, threading.get_ident()), source)
    first = [next(results) for _ in range(5)]
    assert [item for item, _ in first] == [0, 1, 2, 3, 4]
    assert threading.get_ident() not in {thread for _, thread in first}
    assert next(source) < 20


def test_bad_thread_setting_is_refused(monkeypatch):
    monkeypatch.setenv("BURSTLM_THREADS", "none")
    with pytest.raises(BurstlmError, match="BURSTLM_THREADS"):
        threads.thread_count()


def test_block_ranges_cover_every_block():
    assert threads.block_ranges(np.array([0, 0, 9, 9, 10, 11, 14, 14]), 4) == [
        (0, 2),
        (2, 6),
        (6, 7),
    ]


def test_block_sums_allow_empty_blocks():
    assert block_sums(np.arange(1, 5), np.array([0, 0, 1, 1, 4, 4])).tolist() == [0, 1, 0, 9, 0]


def test_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / "file") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_rewriting_keeps_a_file_private(tmp_path):
    (tmp_path / "file").touch(0o600)
    with atomic_write(tmp_path / "file") as file:
        file.write(b"new")
    assert (tmp_path / "file").stat().st_mode & 0o777 == 0o600


def test_cache_key_follows_imports(tmp_path, monkeypatch):
    (tmp_path / "burstlm").mkdir()
    user, middle, constants = (tmp_path / "burstlm" / f"{name}.py" for name in "abc")
    user.write_text("from burstlm.b import helper\n")
    middle.write_text("from burstlm import c\n")
    monkeypatch.setattr(kernel, "_SOURCES", tmp_path)
    digests = set()
    for value in "121":
        constants.write_text(f"SIZE = {value}\n")
        digests.add(kernel._source_digest.__wrapped__(str(user)))
    assert len(digests) == 2


def test_compiling_is_announced_once_and_cached(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("from burstlm.base.kernel import kernel\nprint(kernel(lambda x: x + 1)(1))\n")
    runs = [subprocess.run([sys.executable, script], capture_output=True, text=True) for _ in "12"]
    assert [(run.stdout, run.stderr.count("Compiling")) for run in runs] == [("2\n", 1), ("2\n", 0)]


def test_children_past_four_billion_are_addressed():
    starts = np.array([0, 2**32 - 1, 2**32 + 5, 2**32 + 5, 2**33, 2**33 + 1])
    builder = TrieBuilder([5, 0])
    builder.place(0, 3, np.arange(3, 5), starts[3:])
    builder.place(0, 0, np.arange(3), starts[:4])
    trie = builder.unindexed()
    read = kernel.kernel(lambda address, node: children_of(address, 0, node))
    assert [read(trie.address, node) for node in range(5)] == list(
        zip(starts[:-1], np.diff(starts), strict=True)
    )
    assert trie.levels[0].child_starts(1, 5).tolist() == starts[1:].tolist()
    assert trie.levels[0].parents_of(np.array([7, 2**32, 2**32 + 5, 2**33])).tolist() == [
        0,
        1,
        3,
        4,
    ]
