import os

import numpy as np
import psutil
import pytest
from reference import random_lines
from stories import stories

import burstlm
from burstlm.adapt import fitting
from burstlm.adapt.builtin import builtin_adapter
from burstlm.adapt.rationing import ration
from burstlm.base import arrays, memory, spilling, system
from burstlm.ngram import counting
from burstlm.text.corpus import read_corpus
from burstlm.text.parts import spelled, spread_sample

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
        before = usage.now()[1]
        with memory.keeping(array[10 << 20 : 26 << 20]):
            array[:] = 7
            assert usage.now()[1] - before > 60 << 20
            memory.relieve()
            assert 12 << 20 < usage.now()[1] - before < 22 << 20
        assert usage.now()[1] - before < 4 << 20
        assert array.min() == 7


def test_idle_pages_do_not_shrink_the_window_where_they_cannot_be_given_back(monkeypatch):
    monkeypatch.setattr(system, "RETURNS_PAGES", False)
    with burstlm.memory_limit("250M"):
        monkeypatch.setattr(system.Usage, "now", lambda self: (1 << 40, 1 << 40))
        array = spilling.zeros(40 << 20, np.uint8)
        assert memory.window_bytes() == 60 << 20
        with memory.keeping(array):
            assert memory.window_bytes() == 36 << 20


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
        (
            "4:memory:/task/container\n",
            {
                "memory/memory.limit_in_bytes": 2**63 - 4096,
                "memory/memory.usage_in_bytes": 400 << 20,
                "memory/memory.stat": f"hierarchical_memory_limit {900 << 20}\n",
            },
        ),
        ("0::/\n", {"memory.max": "max\n", "memory.high": 900 << 20, "memory.current": 400 << 20}),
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


def test_a_sample_is_whole_sentences_in_their_documents():
    corpus = read_corpus(stories(0, 100), burstlm.Tokenizer("whitespace"))
    sample, documents = spread_sample(corpus, 1500, size=300), list(spelled(corpus))
    assert 1300 < len(sample.tokens) <= 1500
    owners = [
        [f"\n {part}" in f"\n {whole}" for whole in documents].index(True)
        for part in spelled(sample)
    ]
    assert owners == sorted(set(owners)) and owners[-1] > 80


def test_the_sample_grows_with_the_room():
    plans = [ration(10**9, 500_000, 5, room << 20) for room in (100, 500, 4000, 40_000)]
    sizes = [size for size, _ in plans]
    assert sizes[0] == 0 and sizes == sorted(set(sizes)) and sizes[-1] < 10**9
    assert ration(10**6, 50_000, 5, 4000 << 20) is None


def test_adaptive_training_keeps_the_whole_ngram(caplog, monkeypatch):
    """Fitting itself is tested elsewhere, so only what it is given is looked at."""
    given = []

    def fit(text, words, trie, *rest):
        given.append(len(text.tokens))
        return builtin_adapter(trie, words)

    monkeypatch.setattr(fitting, "fit_adapter", fit)
    monkeypatch.setenv("BURSTLM_THREADS", "2")
    documents, how = stories(0, 3000), {"order": 3, "tokens": "whitespace"}
    static = burstlm.train(documents, static=True, **how)
    model = burstlm.train(documents, memory="300M", **how)
    assert 60_000 < given[0] <= model.info()["adaptive_sample"] < static.info()["corpus"]["tokens"]
    np.testing.assert_equal(model.parts.trie.sections(), static.parts.trie.sections())
    assert "caches alone" not in caplog.text
    burstlm.train(documents, memory="200M", **how)
    burstlm.train(documents[:100], counts=burstlm.count(documents, **how))
    assert given[1:] == [0, 0] and caplog.text.count("caches alone") == 2


def test_a_vocabulary_that_cannot_fit_is_refused():
    with pytest.raises(burstlm.BurstlmError, match="different words would take"):
        burstlm.count([" ".join(map(str, range(1_100_000)))], 1, tokens="whitespace", memory="200M")
