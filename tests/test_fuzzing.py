"""Damaged input gives an error or a usable result. Bounds checks make a stray index an error.

BURSTLM_FUZZ=50 runs fifty seeds in place of one.
"""

import copy
import json
import os
import random
import re
import struct
from contextlib import suppress
from functools import cache
from itertools import product

import numpy as np
import pytest
import xxhash
from adapt.bursty import built_in, documents, fitted
from ngram.arpa_samples import arpa_text, random_ngrams

import burstlm
from burstlm.base import container
from burstlm.text.corpus import read_corpus

pytestmark = [
    pytest.mark.parametrize("seed", range(int(os.environ.get("BURSTLM_FUZZ", "1")))),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),  # Absurd weights overflow.
]

TEXT = documents(0, 1, sentences=6)[0] + "\nw0 w1 w2 zorblat w1 w0 w3 zorblat"
ARPA_PIECES = [
    *b"-0 0 1 -99 1e5 999999 -999999 -1e300 1e-300 nan -inf inf . - e 9999999999999999999".split(),
    *b"w0 w1 w3 <s> </s> <unk> <UNK> \\data\\ \\end\\ \\2-grams: \\9-grams: ngram 1=0".split(),
    *[b"", b"\n", b"\r", b"\t", b"\0", b"\x01", b"\xff", b"\xef\xbb\xbf", b"w" * 70, b"0" * 400],
]
INDEX_VALUES = [
    *[None, True, -64, 0, 64.0, 1 << 62, 1 << 70, {}, [], [-1], [1 << 40], [1 << 62, 0], [[1]]],
    *["", "O", ">i4", "<f2", "(9999999999,)f8", "i4,(", "vocabulary", "ngrams/9/records"],
]
TEXT_PIECES = [
    *"aAI1.,'\"`-_*<>/:!?)( \n\r\t\0\x7féΣİß’“…।中😀אاก▁",
    *"\u0301\u200d\u200f\u00ad\u00a0\u2028\ufeff\ufe0f\ud83d\U0001f1eb\U0010ffff\u1100\u1161\u0344",
    *["Mr", "U.S", "Ph.D", "The", "No", "<unk>", "<s>", "</s>", "://", "\n\n", ". ", "-\n"],
    *["x" * 64, "A long line of prose that runs on for long enough to be wrapped,\n"],
]


@cache
def static():
    return burstlm.train(documents(0, 3), 4, tokens="whitespace", static=True)


@cache
def compact():
    return burstlm.compact(static())


def use(model, folder):
    """Everything that reads a model, each of which may refuse it."""
    actions = [
        lambda: model.score_many(TEXT.split("\n")),
        lambda: model.score_tokens(TEXT),
        lambda: model.evaluate([TEXT]),
        lambda: model.distribution(TEXT),
        lambda: [model.predict(text) for text in ("", "the t", "w1 ")],
        lambda: model.sample(seed=0, max_tokens=5),
        model.info,
    ]
    rewritings = [
        model.check,
        lambda: model.save(folder / "out.arpa"),
        lambda: burstlm.prune(model, threshold=1e-3, refit=True),
        lambda: burstlm.mix([model, static()], weights=[0.5, 0.5]),
        lambda: burstlm.compact(model).score(TEXT),
    ]
    for action in actions if model.adaptive else actions + rewritings:
        with suppress(burstlm.BurstlmError):
            action()


def damaged_array(array, chance):
    flat, kind = array.flatten(), chance.randrange(10)
    if kind == 0 or not flat.size:
        shapes = [array[:0], array[1:], array[..., 1:], flat, array[None], np.ones((), array.dtype)]
        others = [np.concatenate([array, array]), np.ones(2, array.dtype), array.astype(float)]
        return chance.choice(shapes + others)
    if kind == 1:
        return np.full_like(array, chance.choice([0, 1, flat.max()]))
    bits = flat.view(f"u{flat.itemsize}")
    top = 1 << 8 * flat.itemsize
    for _ in range(chance.choice([1, 1, 3])):
        place = chance.choice([0, -1, *chance.choices(range(flat.size), k=6)])
        old, other = int(bits[place]), int(chance.choice(bits))
        flipped = old ^ 1 << chance.randrange(8 * flat.itemsize)
        values = [0, -1, top // 2, top // 2 - 1, 0x7F800000, old + 1, old - 1, other, flipped]
        bits[place] = chance.choice(values) % top
    return flat.reshape(array.shape)


def damaged_text(text, chance):
    pieces = re.split(rb"(\s)", text)
    for _ in range(chance.choice([1, 1, 2, 4])):
        place = chance.randrange(len(pieces))
        pieces[place] = chance.choice(chance.choice([ARPA_PIECES, pieces[place % 2 :: 2]]))
    return b"".join(pieces)


def damaged_settings(settings, chance):
    part = settings = copy.deepcopy(settings)
    while isinstance(part[key := chance.choice(list(part))], dict) and chance.random() < 0.7:
        part = part[key]
    part[key] = chance.choice([None, -1, 1e300, "x", [], [[1]], {}, {"kind": []}, True])
    return settings


@pytest.mark.parametrize("make", [static, compact, built_in, fitted])
def test_model_files_with_good_checksums(make, seed, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    chance, parts = random.Random(seed), make().parts
    names = [name for name in parts.sections() if name.startswith("adapt") == bool(parts.adapter)]
    loaded = 0
    for trial in range(60):
        settings, sections, name = parts.description(), parts.sections(), chance.choice(names)
        if trial % 20 == 0:
            settings = damaged_settings(settings, chance)
        elif trial % 20 == 1:
            del sections[name]
        else:
            sections[name] = damaged_array(sections[name], chance)
        print(trial, name)
        container.write_container(path := tmp_path / f"{trial}.blm", settings, sections)
        try:
            model = burstlm.load(path)
        except burstlm.BurstlmError:
            continue
        use(model, tmp_path)
        loaded += 1
    assert 0 < loaded < 60


@pytest.mark.parametrize("make", [static, compact])
def test_indexes_with_good_checksums(make, seed, tmp_path):
    make().save(tmp_path / "m.blm")
    content, chance = (tmp_path / "m.blm").read_bytes(), random.Random(seed)
    offset = int.from_bytes(content[16:24], "little")
    fields = ["name", "type", "shape", "offset", "checksum"]
    for trial, (field, value) in enumerate(product(fields, INDEX_VALUES)):
        index = json.loads(content[offset:])
        chance.choice(index["sections"])[field] = value
        text = json.dumps(index).encode()
        sizes = struct.pack("<QQ", len(text), xxhash.xxh3_64_intdigest(text))
        path = tmp_path / f"{trial}.blm"
        path.write_bytes(content[:24] + sizes + content[40:offset] + text)
        with suppress(burstlm.BurstlmError):
            assert burstlm.load(path).score(TEXT) == make().score(TEXT)


def test_arpa(seed, tmp_path):
    chance, loaded = random.Random(seed), 0
    for trial in range(100):
        ngrams = random_ngrams(seed + trial, order=chance.randint(1, 4), words=4, count=8)
        (tmp_path / "m.arpa").write_bytes(damaged_text(arpa_text(ngrams).encode(), chance))
        try:
            model = burstlm.load(tmp_path / "m.arpa")
        except burstlm.BurstlmError as error:
            assert "m.arpa" in str(error)
            continue
        use(model, tmp_path)
        model.save(tmp_path / "m.blm")
        assert burstlm.load(tmp_path / "m.blm").score(TEXT) == model.score(TEXT)
        loaded += 1
    assert 0 < loaded < 100


@cache
def counted():
    return burstlm.count(documents(0, 1, sentences=4), 3, tokens="whitespace")


def could_use_counts(path, chance):
    """Whether they load. Everything that reads counts may still refuse them."""
    try:
        counts = burstlm.load_counts(path)
    except burstlm.BurstlmError as error:
        assert path.name in str(error)
        return False
    smoothing = chance.choice(["kneser-ney", "katz", "witten-bell", "good-turing"])
    settings = {"counts": counts, "static": True, "smoothing": smoothing}
    for action in [
        lambda: (counts.info(), counts["w0"]),
        lambda: (counts + counted()).save(path.with_name("sum.counts")),
        lambda: burstlm.train(**settings, min_count=2).score(TEXT),
        lambda: use(burstlm.train(**settings), path.parent),
    ]:
        with suppress(burstlm.BurstlmError):
            action()
    return True


def test_count_files_with_good_checksums(seed, tmp_path):
    chance, loaded = random.Random(seed), 0
    counted().save(tmp_path / "good.blc")
    content = container.read_container(tmp_path / "good.blc")
    for trial in range(60):
        settings, sections = content.settings, dict(content.sections)
        name = chance.choice(list(sections))
        if trial % 20 == 0:
            settings = damaged_settings(settings, chance)
        else:
            sections[name] = damaged_array(sections[name], chance)
        print(trial, name)
        container.write_container(path := tmp_path / f"{trial}.blc", settings, sections)
        loaded += could_use_counts(path, chance)
    assert 0 < loaded < 60


def test_counts_as_text(seed, tmp_path):
    chance, loaded = random.Random(seed), 0
    counted().save(path := tmp_path / "a.counts")
    good = path.read_bytes()
    for _ in range(60):
        path.write_bytes(damaged_text(good, chance))
        loaded += could_use_counts(path, chance)
    assert 0 < loaded < 60


@pytest.mark.parametrize("kind", ["text", "whitespace", "chars"])
def test_tokenizers(kind, seed):
    chance = random.Random(seed)
    for _ in range(150):
        tokenizer = burstlm.Tokenizer(kind, chance.random() < 0.3, chance.random() < 0.7)
        pieces = chance.sample(TEXT_PIECES, chance.choice([3, 8, len(TEXT_PIECES)]))
        text = "".join(chance.choices(pieces, k=chance.choice([1, 3, 10, 80])))
        model = static().with_tokenizer(tokenizer)
        terms = sum(term.log10 for term in model.score_tokens(text))
        assert model.score_many([text, text])[1] == model.score(text) == pytest.approx(terms)
        assert 0 <= tokenizer.so_far(text, typing=True).prefix_start <= len(text)
        reading = burstlm.Reading(chance.choice([None, "line", "paragraph"]))
        corpus = read_corpus([{"text": text}] * 2, tokenizer, reading)
        words = corpus.vocabulary.words[3:]
        assert words == sorted(set(words))
        assert all(len(word.encode().split()) == 1 for word in words)
        assert corpus.document_starts[-1] == corpus.sentence_starts[-1] == len(corpus.tokens)
