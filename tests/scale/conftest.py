import os
from contextlib import contextmanager

import pytest

import burstlm
from burstlm.base import memory, spilling, threads
from burstlm.ngram import branches


@pytest.fixture
def cramped(monkeypatch, tmp_path):
    """Inside this block a small corpus meets everything that a huge one would."""
    folder = tmp_path / "scratch"
    folder.mkdir()

    @contextmanager
    def block(window=8192):
        with monkeypatch.context() as patch, burstlm.memory_limit("200M", folder):
            patch.setattr(memory, "window_bytes", lambda: window)
            patch.setattr(memory, "most_threads", lambda: 3)
            patch.setattr(spilling, "SMALL", 64)
            patch.setattr(spilling, "_CLAIM_STEP", 1000)
            patch.setattr(threads, "RANGE_SIZE", 512)
            patch.setattr(branches, "_LOAD_PER_BRANCH", 150)
            memory.current().room = 0
            yield folder
        assert os.name == "nt" or not list(folder.iterdir())  # There, open files have names.

    return block
