import copy
import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from reference import random_lines, static

import burstlm
from burstlm.base import container

LINES = random_lines(3, lines=60)


@pytest.fixture(scope="module")
def model():
    return static(LINES, 3)


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "m.blm")
    return tmp_path / "m.blm"


def test_round_trip_keeps_everything(tmp_path):
    tokenizer = burstlm.Tokenizer("whitespace", lowercase=True)
    model = burstlm.train(["Été à Paris\nété ici"], 2, tokens=tokenizer, static=True)
    model.save(tmp_path / "m.blm")
    loaded = burstlm.load(tmp_path / "m.blm")
    assert (loaded.info(), loaded.tokenizer) == (model.info(), tokenizer)
    assert loaded.vocabulary == ("</s>", "<unk>", "ici", "paris", "à", "été")
    assert loaded.score("ÉTÉ ici") == model.score("été ici")


def test_no_damage_gives_a_wrong_score(model, path):
    content, generator = path.read_bytes(), random.Random(0)
    refused = 0
    for place in [*range(64), *generator.sample(range(len(content)), 300)]:
        changed = bytearray(content)
        changed[place] ^= 1 << generator.randrange(8)
        damaged = path.with_name(f"{place}.blm")
        damaged.write_bytes(changed)
        try:
            assert np.array_equal(burstlm.load(damaged).score_many(LINES), model.score_many(LINES))
        except burstlm.BurstlmError:
            refused += 1
    assert refused > 300


@pytest.mark.parametrize("kept", [0, 5, 63, 64, 1000, -1])
def test_cut_off_file_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(burstlm.BurstlmError, match=r"m\.blm is damaged.*Copy it again"):
        burstlm.load(path)


@pytest.mark.parametrize(
    "section, place, value",
    [
        ("ngrams/2/records", (4, 0), 10**6),
        ("ngrams/3/records", (4, 0), -1),
        ("ngrams/1/records", (5, 3), 10**6),
        ("ngrams/2/records", (-1, 3), 0),
        ("vocabulary", -1, ord("x")),
        ("vocabulary", 20, 0xFF),
    ],
)
def test_unsafe_content_is_refused_despite_good_checksums(model, tmp_path, section, place, value):
    sections = {name: array.copy() for name, array in model.parts.sections().items()}
    sections[section][place] = value
    container.write_container(tmp_path / "m.blm", model.parts.description(), sections)
    with pytest.raises(burstlm.BurstlmError, match="damaged"):
        burstlm.load(tmp_path / "m.blm")


def test_newer_format_asks_for_an_upgrade(model, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "FORMAT_VERSION", container.FORMAT_VERSION + 1)
        model.save(tmp_path / "m.blm")
    with pytest.raises(burstlm.BurstlmError, match="Upgrade burstlm"):
        burstlm.load(tmp_path / "m.blm")


def test_failed_save_keeps_the_earlier_file(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(burstlm.BurstlmError, match="No space left"):
        static("x y", 2).save(path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


@pytest.mark.parametrize("name, message", [("m.txt", "extension"), ("no/m.blm", "no folder")])
def test_bad_output_path_is_refused(model, tmp_path, name, message):
    with pytest.raises(burstlm.BurstlmError, match=message):
        model.save(tmp_path / name)


def test_model_file_is_not_a_corpus(path):
    with pytest.raises(burstlm.BurstlmError, match="model"):
        burstlm.train(path)


def test_threads_share_a_model(model, path):
    loaded = burstlm.load(path)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(loaded.score, LINES * 20)) == list(map(model.score, LINES)) * 20


def test_worker_processes_take_a_model(model, path):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for each in model, burstlm.load(path):
            assert pool.submit(each.score, LINES[0]).result() == model.score(LINES[0])


def test_copies_stand_alone():
    original = static(LINES, 3)
    expected = original.score(LINES[0])
    copied = copy.deepcopy(original)
    original.parts.trie.levels[0].logprobs[:] = 0
    del original
    assert copied.score(LINES[0]) == expected


def test_loaded_model_travels_as_its_path(path):
    sent = pickle.dumps(burstlm.load(path))
    assert len(sent) < 1000
    static("x y", 2).save(path)
    with pytest.raises(burstlm.BurstlmError, match="has changed"):
        pickle.loads(sent)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("ngrams/1/records", (3, 1)),
        ("ngrams/2/records", (0, 2)),
        ("ngrams/3/records", (0, 1)),
        ("adapt/lexicon/frequency", 3),
    ],
)
def test_a_weight_that_is_not_a_number_is_refused(model, path, name, cell):
    parts = model.adapted().parts
    sections = {key: array.copy() for key, array in parts.sections().items()}
    sections[name].view(np.float32)[cell] = np.nan
    container.write_container(path, parts.description(), sections)
    with pytest.raises(burstlm.BurstlmError, match=r"is damaged.*NaN"):
        burstlm.load(path)
