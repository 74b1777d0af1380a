import os

import numpy as np
import psutil
import pytest
from reference import random_lines

import burstlm
from burstlm.base import arrays, memory, spilling, system
from burstlm.ngram import counting

LINES = random_lines(1, lines=1500, words=300)


def train(**settings):
    return burstlm.train(LINES, **{"order": 4, "tokens": "whitespace", "static": True, **settings})


def is_spilled(model):
    return memory.map_of(model.parts.trie.levels[-1].records) is not None


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"order": 1},
        {"order": 2, "min_count": 3},
        {"tokens": "chars", "order": 6},
        {"smoothing": "katz"},
        {"smoothing": "jelinek-mercer"},
        {"smoothing": burstlm.Smoothing("witten-bell", "flat")},
        {"smoothing": burstlm.Smoothing(cutoffs=(0, 0, 1))},
    ],
    ids=str,
)
def test_a_budget_changes_nothing(cramped, settings):
    expected = train(**settings)
    with cramped():
        model = train(**settings)
    assert is_spilled(model) and not is_spilled(expected)
    assert model.checksum == expected.checksum


def test_many_shards_with_wide_counts_change_nothing(cramped, monkeypatch):
    expected = train().checksum
    monkeypatch.setattr(arrays, "NARROW_LIMIT", 300)
    with cramped(window=1500):
        assert len(counting._shard_cuts(np.tile(np.int32([3, 4, 5, 1]), 3000))) > 73
        assert train().checksum == expected


def test_a_spilled_model_is_saved_as_any_other(cramped, tmp_path):
    with cramped():
        model = train()
    for name in "blm", "arpa":
        model.save(tmp_path / f"spilled.{name}")
        train().save(tmp_path / f"plain.{name}")
        spilled, plain = (tmp_path / f"{stem}.{name}" for stem in ("spilled", "plain"))
        assert spilled.read_bytes() == plain.read_bytes()


@pytest.mark.skipif(not psutil.LINUX, reason="other systems take pages back when they choose")
def test_pages_are_given_back_except_those_kept(cramped):
    with cramped():
        array, usage = spilling.zeros(64 << 20, np.uint8), system.Usage()
        before = usage.mapped()
        with memory.keeping(array[10 << 20 : 26 << 20]):
            array[:] = 7
            assert usage.mapped() - before > 60 << 20
            memory.relieve()
            assert 12 << 20 < usage.mapped() - before < 22 << 20
        assert usage.mapped() - before < 4 << 20
        assert array.min() == 7


@pytest.mark.parametrize(
    "given, size",
    [("500M", 500 << 20), (" 1.5 gb", 3 << 29), ("2GiB", 2 << 30), (10**9, 10**9), ("1T", 1 << 40)],
)
def test_sizes(given, size):
    assert memory.parse_size(given) == size


@pytest.mark.parametrize("given", ["", "lots", "-1G", "4GG", "500", "10M", "0%"])
def test_bad_sizes_are_refused(given):
    with pytest.raises(burstlm.BurstlmError, match="Give"):
        train(memory=given)


def test_a_missing_folder_is_refused_before_it_is_needed(tmp_path):
    with pytest.raises(burstlm.BurstlmError, match="no such folder"):
        train(temp_dir=tmp_path / "none")


@pytest.mark.parametrize(
    "own, files",
    [
        (
            "0::/pod/job\n",
            {
                "pod/job/memory.max": "max",
                "pod/memory.max": 900 << 20,
                "pod/memory.current": 700 << 20,
                "pod/memory.stat": f"anon 5\nactive_file {100 << 20}\ninactive_file {200 << 20}",
            },
        ),
        (
            "5:cpu:/docker/abc\n4:memory:/docker/abc\n",
            {
                "memory/memory.limit_in_bytes": 900 << 20,
                "memory/memory.usage_in_bytes": 700 << 20,
                "memory/memory.stat": f"inactive_file 1\ntotal_inactive_file {300 << 20}",
            },
        ),
    ],
)
def test_the_default_follows_a_container(monkeypatch, tmp_path, own, files):
    for name, content in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(content))
    monkeypatch.setattr(system, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(system, "_GROUPS", tmp_path)
    assert memory.parse_size("50%") == 450 << 20
    with burstlm.memory_limit():
        assert memory.current().room == 400 << 20


@pytest.mark.skipif(os.name != "posix", reason="counts file descriptors")
def test_temporary_files_go_with_the_model(cramped):
    before = psutil.Process().num_fds()
    with cramped():
        model = train()
    assert psutil.Process().num_fds() > before
    del model
    assert psutil.Process().num_fds() <= before
