import itertools
import pickle
import random
import textwrap

import pytest

from burstlm.base.errors import BurstlmError
from burstlm.text import decoding, records, sources
from burstlm.text.corpus import VocabularyLimits, read_corpus
from burstlm.text.markers import MARKERS
from burstlm.text.sources import Reading, spaced_blocks
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

PROSE, WHITESPACE = Tokenizer(), Tokenizer("whitespace")
STORY = (
    "The keeper of the light had not been to the mainland since the well-known storm, and Mr. "
    "Hale of London thought that he never would. Nobody asked him why. He kept a goat, a boat and "
    "a shelf of books that he had read so often that he no longer needed to open them at all."
)


def parts(corpus, starts):
    words = [corpus.vocabulary[token].replace("</s>", "|") for token in corpus.tokens]
    return [" ".join(words[a:b]) for a, b in itertools.pairwise(starts)]


def documents(corpus):
    return parts(corpus, corpus.document_starts)


def names(corpus):
    return [corpus.document_name(index) for index in range(corpus.document_count)]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setenv("BURSTLM_THREADS", "3")
    for module in decoding, records, sources:
        monkeypatch.setattr(module, "BLOCK_BYTES", 2048)


@pytest.mark.usefixtures("small_blocks")
def test_ids_match_a_plain_reference(tmp_path):
    chance = random.Random(0)
    stems = ["", "eight888", "sixteen-sixteen-", "é\x01", "\u00a0"]
    words = [chance.choice(stems) + f"{chance.randrange(9000):x}" for _ in range(40_000)]
    words += ["x" * 100_000, "eight888", "!"]
    lines = [words[start : start + 7] for start in range(0, len(words), 7)]
    (path := tmp_path / "a.txt").write_bytes("\n".join(map(" \t".join, lines)).encode())
    corpus = read_corpus(path, WHITESPACE)
    entries = corpus.vocabulary.words
    assert entries == [*MARKERS, *sorted(set(words))]
    assert [entries[t] for t in corpus.tokens] == [w for line in lines for w in [*line, "</s>"]]
    again = read_corpus(path, WHITESPACE, vocabulary=corpus.vocabulary)
    assert again.tokens.tolist() == corpus.tokens.tolist()


def test_markers():
    corpus = read_corpus(["<s> a <unk> <s> b </s> c </s>\n<s> </s>"], WHITESPACE)
    assert documents(corpus) == ["a <unk> <unk> b <unk> c | |"]


@pytest.mark.parametrize("source", [[], [""], [" \n\n", None]])
def test_empty(source):
    corpus = read_corpus(source, PROSE)
    assert (len(corpus.tokens), corpus.document_count, len(corpus.vocabulary)) == (0, 0, 3)


@pytest.mark.parametrize(
    ("tokenizer", "unit", "expected", "last_name"),
    [
        (WHITESPACE, None, ["a | b |", "c |"], ", document 2"),
        (WHITESPACE, "file", ["a | b | c |"], ""),
        (PROSE, None, ["a | b | c |"], ""),
        (PROSE, "paragraph", ["a | b |", "c |"], ", document 2"),
        (PROSE, "line", ["a |", "b |", "c |"], ", line 6"),
    ],
)
def test_documents(tmp_path, tokenizer, unit, expected, last_name):
    paths = [tmp_path / "1.txt", tmp_path / "2.txt"]
    for path in paths:
        path.write_text("\na\nb\n \t\n\nc")
    corpus = read_corpus(paths, tokenizer, Reading(unit))
    assert documents(corpus) == 2 * expected
    assert names(corpus)[-1] == f"{paths[1]}{last_name}"


def test_select_and_reindex():
    corpus = read_corpus(["a\n\nb c", "", {"id": "x", "text": "d"}, "e\nf\n\ng"], PROSE)
    assert parts(corpus, corpus.sentence_starts) == ["a |", "b c |", "d |", "e |", "f |", "g |"]
    chosen = pickle.loads(pickle.dumps(corpus.select([2, 1, 0])))
    assert parts(chosen, chosen.paragraph_starts) == ["e | f |", "g |", "d |", "a |", "b c |"]
    assert names(chosen) == ["document 4", "x", "document 1"]
    assert documents(corpus.select([])) == []
    assert documents(corpus.reindexed(Vocabulary.of("cdz")))[:2] == ["<unk> | <unk> c |", "d |"]
    assert documents(corpus)[0] == "a | b c |"


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        (VocabularyLimits(size=2), "bd"),
        (VocabularyLimits(min_count=2), "bcd"),
        (VocabularyLimits(iter("azd")), "adz"),
        (VocabularyLimits(list("azd"), size=2), "ad"),
        (VocabularyLimits(list("azd"), min_count=2), "d"),
    ],
)
def test_limits(limits, words):
    corpus = read_corpus(["d d d c c b b a"], WHITESPACE, vocabulary=limits)
    assert corpus.vocabulary.words == [*MARKERS, *words]
    assert documents(corpus) == [" ".join(w if w in words else "<unk>" for w in "dddccbba") + " |"]


@pytest.mark.parametrize(
    "listing",
    [
        "Don’t\r\n\r\nZoo\r\n",
        "don't 12\nzoo 3\n",
        "word;count\ndon't;12\nzoo;3\n",
        "     12 don't\n      3 zoo\n",
    ],
)
def test_word_list_is_spelled_by_the_tokenizer(tmp_path, listing):
    (path := tmp_path / "words").write_bytes(listing.encode())
    corpus = read_corpus(["a"], Tokenizer(lowercase=True), vocabulary=VocabularyLimits(path))
    assert corpus.vocabulary.words == [*MARKERS, "don't", "zoo"]


def test_bad_limits():
    with pytest.raises(BurstlmError, match="vocabulary size"):
        VocabularyLimits(size=0)


def test_vocabulary():
    vocabulary = Vocabulary.of(["cat", "car", "dog", "é", "<unk>", "<a"])
    assert [vocabulary.find(word) for word in ("</s>", "<a", "é", "ca")] == [1, 3, 7, None]
    assert [vocabulary[i] for i in vocabulary.with_prefix("ca")] == ["car", "cat"]
    assert [vocabulary[i] for i in vocabulary.with_prefix("<")] == ["<a"]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("width", [36, 60, 72, 100])
def test_hard_wraps_are_spaces(tmp_path, width):
    (path := tmp_path / "a.txt").write_text("\n\n".join(40 * [textwrap.fill(STORY, width)]))
    corpus = read_corpus(path, PROSE)
    assert parts(corpus, corpus.paragraph_starts) == 40 * documents(read_corpus([STORY], PROSE))


def test_a_wrap_after_a_hyphen_joins_the_word():
    text = STORY.replace("well-", "well-\n").replace("He kept", "\nHe kept")[:170]
    assert b"well-known" in b"".join(spaced_blocks([text], PROSE))


@pytest.mark.parametrize(
    "text",
    [
        "hi\ni was thinking that we could all go to the park after lunch today\nok\nsee you.",
        "I was thinking that we could all go to the park after lunch today\nSure, why not.",
        "the cat sat on the mat and then the dog sat on the cat again\n" * 5,
        "Ann: we could all go to the park after lunch today. Or not\n" * 5,
        "Chapter One\nIt was late.\n",
    ],
)
def test_other_line_ends_end_sentences(text):
    assert len(read_corpus([text], PROSE).sentence_starts) - 1 == len(PROSE.sentences(text))


def test_layout_survives_any_lines():
    chance = random.Random(2)
    pieces = ["\n", "\n", " ", "-", ".", "’", "é", "A", "some words " * 3, "\r"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(30))) for _ in range(2000)]
    corpus = read_corpus(texts, PROSE)
    expected = ["".join(text.replace("’", "'").split()).count("words") for text in texts]
    assert sum(document.count("words") for document in documents(corpus)) == sum(expected)
    assert corpus.document_count == sum(bool(text.strip()) for text in texts)


def test_unspaced_scripts_are_pointed_to_chars(caplog):
    read_corpus(["A long English preface.\n" * 400, "今天天气很好我们去公园散步吧。" * 900], PROSE)
    assert caplog.text.count("--tokens chars") == 1


def test_splitting_matches_the_tokenizer_at_every_offset():
    chance = random.Random(3)
    pieces = [*"     ab\x01!é\x7f", "<s>", "</s>", "y" * 70]
    texts = [
        "".join(chance.choices([*pieces, chance.choice("a\n\t\r")], k=chance.randrange(150)))
        for _ in range(300)
    ]
    corpus = read_corpus(texts, WHITESPACE)
    expected = [
        " ".join([*("<unk>" if word in MARKERS else word for word in sentence), "|"])
        for sentence in WHITESPACE.sentences("\n".join(texts))
    ]
    found = parts(corpus, corpus.sentence_starts)
    assert found == [sentence.replace("</s>", "|") for sentence in expected]
