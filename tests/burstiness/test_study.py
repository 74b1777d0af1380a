from functools import partial

import numpy as np
import pytest
from pytest import approx
from stories import halves, stories

import burstlm
from burstlm import BurstlmError

Study = partial(burstlm.Study, tokens="whitespace")


def cells(table, word):
    return [table.row(word)[cell] for cell in "abcd"]


def test_a_table_worked_by_hand():
    corpus = ["x y x x", "x y\ny", "y x y", "z", "y y"]
    row = Study(corpus).words().row("x")
    assert [row[name] for name in ["a", "b", "c", "d", "df1", "df2", "df3"]] == [
        1,
        1,
        1,
        2,
        3,
        1,
        1,
    ]
    names = ["prior", "positive", "negative", "positive2", "positive3"]
    assert [row[name] for name in names] == approx([2 / 5, 1 / 2, 1 / 3, 1 / 3, 1])
    assert row["poisson2"] == approx((1 - 2 / np.e) / (1 - 1 / np.e))


def test_sentence_markers_take_no_place_and_get_no_row():
    table = Study(["a\nb\nc d e f", "<s> g </s>"]).words()
    assert cells(table, "c") == [0, 1, 0, 1]
    assert sorted(table["word"]) == list("abcdefg")


@pytest.mark.parametrize("share", [0.05, 0.29, 0.57, 0.95])
def test_the_history_is_the_floor_of_its_share(share):
    table = Study([" ".join(map(str, range(100))), "x"], history=share).words()
    assert table["b"].sum() == round(100 * share)


def test_paragraphs_and_sentences_can_be_the_unit():
    text = ["red sky red sea\nred fox\n\nold hat\nnew red"]
    assert cells(burstlm.adaptation(text, unit="paragraph"), "red") == [1, 0, 1, 0]
    assert cells(burstlm.adaptation(text, unit="sentence"), "red") == [1, 1, 1, 1]


@pytest.mark.parametrize("order", [2, 3])
def test_ngrams_agree_with_a_plain_count(order):
    corpus, expected = stories(0, 12), {}
    for document in corpus:
        ends, place = {}, 0
        for words in map(str.split, document.split("\n")):
            for last in range(order - 1, len(words)):
                ngram = " ".join(words[last - order + 1 : last + 1])
                ends.setdefault(ngram, set()).add(place + last >= len(document.split()) // 2)
            place += len(words)
        for ngram, sides in ends.items():
            cell = [{False, True}, {False}, {True}].index(sides)
            expected.setdefault(ngram, [0, 0, 0])[cell] += 1
    table = Study(corpus, order=order).words()
    assert {row["word"]: [row[cell] for cell in "abc"] for row in table.rows()} == expected


def test_words_and_phrases_mix_and_keep_their_order(caplog):
    table = Study(["new york new york", "York"]).words(["new york", "NEW", "york", "york old"])
    assert list(table["word"]) == ["new york", "NEW", "york", "york old"]
    assert list(table["a"]) == [1, 0, 1, 0]
    assert table.row("NEW")["positive"] is None
    assert "'NEW' (but 'new' is)" in caplog.text


@pytest.mark.parametrize("history", [0.1, 0.5, 0.9])
def test_random_order_is_not_called_asymmetric_but_a_dateline_is(history):
    random = np.random.default_rng(0)
    corpus = [" ".join(["AP", *map(str, random.zipf(1.2, 10) % 40)]) for _ in range(400)]
    shuffled = [" ".join(random.permutation(document.split())) for document in corpus]
    assert np.mean(Study(shuffled, history=history).words()["asymmetry_p"] < 0.05) <= 0.1
    assert Study(corpus, history=history).words(["AP"])["asymmetry_p"][0] < 1e-9


def test_ngrams_are_not_called_late_because_none_can_end_at_the_start():
    random = np.random.default_rng(0)
    corpus = [" ".join(random.choice(list("abcd"), 8)) for _ in range(3000)]
    table = Study(corpus, order=3).words()
    assert table["c"].sum() > 1.8 * table["b"].sum()
    assert np.mean(table["asymmetry_p"] < 0.05) <= 0.1


def test_a_sample_counts_units_and_keeps_them_in_their_documents():
    study = Study(["a\nb\nc\nd", "e\nf\ng\nh"], unit="sentence").sample(4)
    assert sorted(study.words()["word"]) == list("aceg")
    assert list(study.units.documents) == [0, 0, 1, 1]


def test_keywords_are_ranked_on_evidence_and_common_words_come_low():
    table = Study([*stories(1, 200), "fluke fluke"]).words()
    best, fluke, common = next(table.rows()), table.row("fluke"), table.row("w1")
    assert best["word"].startswith("n") and best["df1"] > 3
    assert fluke["positive"] == 1 and common["positive"] > 0.9
    assert best["keyword"] > fluke["keyword"] > 0.1 > common["keyword"]


def test_adaptation_falls_as_the_history_grows():
    corpus = stories(2, 100)
    table = Study(corpus).history_shares(["w2"])
    assert table["positive"][0] > table["positive"][3] > table["positive"][-1]
    assert table["a"][2] == sum("w2" in set.intersection(*halves(text, 0.25)) for text in corpus)


def test_a_history_longer_than_the_document_is_refused():
    with pytest.raises(BurstlmError, match=r"0\.05 to 0\.95"):
        Study(["a b", "c d"]).by_frequency(5)


def test_groups_sum_their_members(tmp_path):
    listing = tmp_path / "days.txt"
    listing.write_bytes("\ufeffmonday\r\n\r\n friday \r\nmonday".encode())
    study = Study(["monday monday", "friday x", "x x"])
    for groups in ["weekdays"], [listing], {"mine": ["monday", "friday"]}:
        total = list(study.groups(groups).rows())[-1]
        assert (total["word"], total["a"], total["b"], total["positive"]) == ("(all)", 1, 1, 0.5)


@pytest.mark.parametrize("name", ["top.csv", "top.json"])
def test_a_saved_table_is_a_group_and_its_heading_is_no_member(tmp_path, name):
    study = Study(["word x word x", "y word"])
    study.words(["x", "y"]).save(tmp_path / name)
    assert list(study.groups(tmp_path / name)["word"]) == ["x", "y", "(all)"]
    (tmp_path / "bare.csv").write_text("x\ny\n")
    with pytest.raises(BurstlmError, match="no column named word"):
        study.groups(tmp_path / "bare.csv")


def test_members_that_are_one_term_count_once():
    table = Study(["cat cats", "dog"], stem="english").groups({"pets": ["cat", "cats"]})
    assert list(table["a"]) == [1, 1, 1]


def test_variants_foretell_each_other():
    corpus = ["hostage hostages", "hostage x", "hostages hostages", "host x", "x hostages"]
    table = Study(corpus).variants(["hostage"])
    rows = {(row["history"], row["test"]): row for row in table.rows()}
    assert set(table["history"]) == {"hostage", "hostages", "(any)"}
    assert [rows["hostage", "hostages"][name] for name in [*"abcd", "alone"]] == [1, 1, 2, 1, 0.5]
    merged = cells(Study(corpus, stem="english").words(["hostage"]), "hostage")
    assert merged == [rows["(any)", "(any)"][cell] for cell in "abcd"] == [2, 1, 1, 1]


def test_corpora_are_compared_word_for_word():
    table = burstlm.compare_corpora({"one": ["x x", "y"], "two": ["x y", "y"]}, ["x"])
    assert (list(table["corpus"]), list(table["positive"])) == (["one", "two"], [1, 0])


def test_results_do_not_depend_on_the_threads(monkeypatch):
    corpus, results = stories(3, 600, sentences=2), []
    for threads in "1", "3":
        monkeypatch.setenv("BURSTLM_THREADS", threads)
        results.append(list(Study(corpus).experiment().documents.rows()))
    assert results[0] == results[1]


@pytest.mark.parametrize("corpus", [[], ["", " "], ["just one document"]])
def test_too_few_documents_get_advice_on_marking_them(corpus):
    with pytest.raises(BurstlmError, match="--documents paragraph"):
        burstlm.adaptation(corpus)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"history": 50}, "0.05 to 0.95"),
        ({"history": float("nan")}, "0.05 to 0.95"),
        ({"order": 0}, "1 to 10"),
        ({"unit": "page"}, "paragraph or sentence"),
        ({"smoothing": "laplace"}, "good-turing"),
        ({"stem": "klingon"}, "english"),
        ({"repeats": 1}, "2 to 20"),
        ({"words": []}, "Name some words"),
        ({"reference": ["a b", "c d"]}, "Give another collection"),
    ],
)
def test_bad_settings_name_the_remedy(settings, remedy):
    with pytest.raises(BurstlmError, match=remedy):
        burstlm.adaptation(["a b", "c d"], **settings)


def test_a_csv_cell_stays_whole_where_semicolons_split_cells(tmp_path):
    burstlm.Table.of(word=["a;=SUM(A1)"]).save(tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8-sig").split() == ["word", '"a;=SUM(A1)"']
