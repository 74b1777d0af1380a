import gzip
import os
import random

import numpy as np
import pytest
from pytest import approx
from reference import next_words, ngram_counts, random_lines

import burstlm
from burstlm.base import container
from burstlm.text import decoding

# Some words sort before the markers, and one between them.
FIRST = [*random_lines(1, lines=500, words=60), "! <unk> 1 </t> ! é", "! w0", "!"]
SECOND = random_lines(2, lines=500, words=90)


def count(lines, order=3, **settings):
    return burstlm.count(lines, order, tokens="whitespace", **settings)


def train(corpus, order=3, **settings):
    return burstlm.train(corpus, order, tokens="whitespace", static=True, **settings)


def same_ngrams(one, other):
    pairs = zip(one.parts.sections().values(), other.parts.sections().values(), strict=True)
    return all(np.array_equal(*pair) for pair in pairs)


def written(tmp_path, text):
    (tmp_path / "given.counts").write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / "given.counts"


def test_srilm_text_is_the_reference_in_byte_order(tmp_path):
    count(FIRST).save(tmp_path / "a.counts.gz")
    expected = {**ngram_counts(FIRST, 3), ("<s>",): len(FIRST)}
    lines = [f"{' '.join(ngram)}\t{expected[ngram]}" for ngram in sorted(expected)]
    assert gzip.decompress((tmp_path / "a.counts.gz").read_bytes()).decode().splitlines() == lines


def test_looking_counts_up():
    counts = count(["a b a b", "b"])
    asked = ["a b", "b </s>", "<s>", "<s> a b", "b b", "zzz", "a zzz", "b <s>"]
    assert [counts[ngram] for ngram in asked] == [2, 2, 2, 1, 0, 0, 0, 0]
    assert (counts.tokens, counts.documents) == (7, 2)
    assert count(["a \xa0 a"])["a \xa0"] == 1


def test_counts_in_a_folder_are_not_taken_for_text(tmp_path):
    (tmp_path / "deep").mkdir()
    count(FIRST).save(tmp_path / "deep/a.counts.gz")
    for corpus in tmp_path, [tmp_path]:
        with pytest.raises(burstlm.BurstlmError, match="is named as counts"):
            train(corpus)


@pytest.mark.skipif(os.name != "posix", reason="sets a limit on open files")
def test_more_files_than_a_process_starts_with_leave_to_open(tmp_path):
    import resource

    count(["a b"]).save(tmp_path / "a.blc")
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
    try:
        assert count([tmp_path / "a.blc"] * 300)["a b"] == 300
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"order": 2},
        {"order": 1},
        {"min_count": 12},
        {"vocabulary_size": 20, "smoothing": "katz"},
        {"vocabulary": [*" ".join(FIRST + SECOND).split(), "absent"]},
        {"smoothing": "jelinek-mercer", "dev": SECOND[:50]},
    ],
    ids=lambda settings: " ".join(settings),
)
def test_adding_text_to_saved_counts_equals_counting_it_all(cramped, tmp_path, settings):
    expected = train(FIRST + SECOND, **settings).checksum
    count(FIRST).save(tmp_path / "first.blc")
    assert train(SECOND, counts=tmp_path / "first.blc", **settings).checksum == expected
    with cramped(window=100_000):
        assert train(count(FIRST) + count(SECOND), **settings).checksum == expected


def test_shuffled_and_repeated_lines_add_up(cramped, monkeypatch, tmp_path):
    lines = []
    for text in FIRST, SECOND:
        count(text).save(tmp_path / "part.txt")
        lines += (tmp_path / "part.txt").read_text(encoding="utf-8").splitlines()
    random.Random(0).shuffle(lines)
    untidy = "\ufeff" + "\r\n".join(lines).replace("\t", "  ").replace("\r\n", "\r\n \r\n", 9)
    path = written(tmp_path, untidy + "\r\n-pau- 0.00")
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 3000)
    with cramped(window=100_000):
        model = burstlm.train(path, static=True)
    assert (model.order, model.tokenizer.kind) == (3, "whitespace")
    assert same_ngrams(model, train(FIRST + SECOND))


@pytest.mark.parametrize("smoothing", ["mle", "witten-bell", "kneser-ney", "katz", "good-turing"])
def test_counts_past_32_bits(tmp_path, smoothing):
    def counts_of(times, last):
        text = f"<s> {times}\n<s> a {times}\na {times}\na {last} {times}\n{last} {times}\n"
        return burstlm.load_counts(written(tmp_path, f"{text}{last} </s> {times}\n</s> {times}"))

    # Each of the narrow parts fits in 32 bits, and their sum does not.
    narrow = counts_of(500_000_000, "b")
    assert narrow.tree.occurrences[1].dtype == np.int32
    burstlm.count([*[narrow] * 14, counts_of(21 * 10**9, "c")]).save(tmp_path / "sum.blc")
    total = burstlm.load_counts(tmp_path / "sum.blc")
    assert (total["a b"], total["a"], total.tokens) == (7 * 10**9, 28 * 10**9, 84 * 10**9)
    total.save(tmp_path / "sum.counts")
    assert "a c\t21000000000\n" in (tmp_path / "sum.counts").read_text()
    model = burstlm.train(total, static=True, smoothing=smoothing)
    after = next_words(model, "a")
    assert (after["b"], after["c"]) == approx((0.25, 0.75)) and model.check().ok
    assert model.info()["corpus"]["tokens"] == 84 * 10**9


def test_counts_with_the_rare_ones_cut_off_still_train(tmp_path):
    count(FIRST).save(tmp_path / "all.counts")
    lines = (tmp_path / "all.counts").read_text(encoding="utf-8").splitlines(keepends=True)
    common = written(tmp_path, "".join(line for line in lines if not line.endswith("\t1\n")))
    assert burstlm.train(common, static=True).check().ok


@pytest.mark.parametrize(
    "text, message",
    [
        ("a 1\n\nb\n", "line 3: there is only one field"),
        ("a 1\n5 a b\n", "line 2: the last field is not a whole number"),
        ("a 1.5\n", "not a whole number"),
        ("a -1\n", "not a whole number"),
        (f"a {10**30}\n", "above the limit"),
        (f"a {2**53}\nb {2**53}\n", "add up to"),
        ("a " * 65 + "1\n", "over 64 words"),
        ("a </s> b 1\n", "only end one"),
        ("a <s> 1\n", "only start"),
        ("\n", "has no counts"),
        ("a 1\nb 1\na b 2\n", "'a b' is counted more often than 'a'"),
        ("a 1\nb 1\na b 1\na b a 1\n", "'a b a' is counted more often than 'b a'"),
        ("a b c 1\n", "every order"),
    ],
)
def test_bad_text_is_refused(tmp_path, text, message):
    with pytest.raises(burstlm.BurstlmError, match=message):
        burstlm.train(written(tmp_path, text), static=True)


def test_counts_that_do_not_fit_together_are_refused():
    with pytest.raises(burstlm.BurstlmError, match="one tokenizer"):
        count(FIRST) + burstlm.count(SECOND, 3, tokens="chars")
    with pytest.raises(burstlm.BurstlmError, match="up to 3 only"):
        train(count(FIRST), 4)
    with pytest.raises(burstlm.BurstlmError, match="--dev or --weights"):
        train(count(FIRST), smoothing="jelinek-mercer")


@pytest.mark.parametrize("section", ["2/words", "2/starts", "3/occurrences"])
def test_a_file_that_points_outside_itself_is_refused(tmp_path, section):
    count(FIRST).save(tmp_path / "a.blc")
    content = container.read_container(tmp_path / "a.blc")
    sections = {name: array.copy() for name, array in content.sections.items()}
    sections[section][5] = -7
    container.write_container(tmp_path / "b.blc", content.settings, sections)
    with pytest.raises(burstlm.BurstlmError, match="damaged"):
        burstlm.load_counts(tmp_path / "b.blc")


def test_a_number_of_documents_that_is_no_number_is_refused(tmp_path):
    count(FIRST).save(tmp_path / "a.blc")
    content = container.read_container(tmp_path / "a.blc")
    settings = content.settings | {"documents": []}
    container.write_container(tmp_path / "b.blc", settings, content.sections)
    with pytest.raises(burstlm.BurstlmError, match="damaged"):
        burstlm.load_counts(tmp_path / "b.blc")


def test_command_line(cli, tmp_path):
    first, second, model = (tmp_path / name for name in ("1.txt", "2.txt", "m.blm"))
    first.write_text("\n".join(FIRST), encoding="utf-8")
    second.write_text("\n".join(SECOND))
    options = "--order", 3, "--tokens", "whitespace", "--lowercase"
    assert cli("count", first, "-o", tmp_path / "1.blc", "--json", *options).json["order"] == 3
    expected = cli("train", first, second, "-o", model, "--static", "--json", *options).json
    both = cli("train", tmp_path / "1.blc", second, "-o", model, "--static", "--json")
    assert both.json == expected
    assert (
        cli("count", second, "--counts", tmp_path / "1.blc", "-o", tmp_path / "1.blc").status == 0
    )
    assert cli("train", tmp_path / "1.blc", "-o", model, "--static", "--json").json == expected
    assert "use train" in cli("info", tmp_path / "1.blc").err
    assert ".blc" in cli("count", first, "-o", model).err
    assert "also being read" in cli("count", first, "-o", first).err
    assert "Give a corpus" in cli("count", "-o", tmp_path / "none.blc").err
