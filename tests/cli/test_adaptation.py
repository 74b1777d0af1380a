import json

import pytest
from stories import stories

import burstlm


@pytest.fixture
def corpora(tmp_path):
    paths = [tmp_path / "one.jsonl", tmp_path / "two.jsonl"]
    for seed, path in enumerate(paths):
        records = ({"id": f"s{n}", "text": text} for n, text in enumerate(stories(seed, 30)))
        path.write_text("\n".join(map(json.dumps, records)))
    return paths


def test_json_has_the_fixed_keys_and_pythons_values(cli, corpora):
    words = cli("adaptation", *corpora, "--words", "w2, n3,never", "--json").json["words"]
    assert list(words) == ["w2", "n3", "never"]
    assert {*"abcd", "df1", "df2", "prior", "positive", "negative", "positive2"} <= set(words["w2"])
    assert {"word": "n3", **words["n3"]} == burstlm.adaptation(corpora).row("n3")
    assert (words["never"]["d"], words["never"]["positive"]) == (60, None)


def test_json_holds_every_word_unless_told_otherwise(cli, corpora):
    table = burstlm.adaptation(corpora)
    assert list(cli("adaptation", *corpora, "--json").json["words"]) == list(table["word"])
    some = cli("adaptation", *corpora, "--json", "--min-df", 9, "--sort", "d", "--top", 3).json
    assert [row["df1"] for row in some["words"].values()] == sorted(
        table["df1"][table["df1"] >= 9]
    )[:3]


def test_the_poorest_keywords_can_come_first(cli, corpora):
    (row,) = cli("adaptation", *corpora, "--lowest", "--top", 1, "--json").json["words"].values()
    assert row["keyword"] == burstlm.adaptation(corpora)["keyword"].min()


def test_named_words_show_both_methods_and_columns_can_be_chosen(cli, corpora):
    shown = cli("adaptation", *corpora, "--words", "w2", "--repeats", 4).out
    assert all(name in shown for name in ["positive_low", "poisson4", "smoothed_positive"])
    chosen = cli("adaptation", *corpora, "--words", '"25,000", w2', "--columns", "df2,a", "--json")
    assert chosen.json["words"]["25,000"] == {"df2": 0, "a": 0}
    bare = cli("adaptation", *corpora, "--words", "w2", "--columns", "word", "--json")
    assert bare.json == {"words": {"w2": {}}}
    assert "positive2" in cli("adaptation", *corpora, "--columns", "nothing").err


def test_corpora_side_by_side(cli, corpora):
    found = cli("adaptation", *corpora, "--separately", "--words", "w2", "--json").json["corpora"]
    for path in corpora:
        assert found[str(path)]["words"]["w2"]["a"] == burstlm.adaptation(path).row("w2")["a"]
    shown = cli("adaptation", *corpora, "--separately").out
    assert all(path.name in shown for path in corpora)


@pytest.mark.parametrize(
    ("arguments", "column"),
    [
        ("adaptation --bins --smoothing good-turing", "words"),
        ("adaptation --shares", "history"),
        ("adaptation --shares --words w2", "history"),
        ("adaptation --variants w2,w3", "alone"),
        ("adaptation --group weekdays --group cities", "group"),
        ("neighbours", "neighbourhood"),
        ("neighbours --words w2", "otherwise"),
        ("neighbours --by k --retrieval bm25", "gain"),
        ("neighbours --by history --sample 20", "history_words"),
        ("neighbours --by holders -k 3", "lift"),
        ("neighbours --by method --order 2", "best_k"),
        ("shifts --window 10 --all", "cohesion"),
    ],
)
def test_every_table_prints_and_saves(cli, corpora, tmp_path, arguments, column):
    command = [*arguments.split(), corpora[0], "--reference", corpora[1]]
    assert column in cli(*command).out.partition("\n")[0]
    rows = cli(*command, "--json", "-o", tmp_path / "out.json").json["rows"]
    assert rows == json.loads((tmp_path / "out.json").read_bytes())
    assert column in rows[0]


def test_the_experiment_names_its_winners(cli, corpora):
    result = cli("experiment", corpora[1], "--train", corpora[0], "--top", 2, "--json").json
    expected = burstlm.Study(corpora[1], corpora[0]).experiment()
    assert result["score"] == expected.summary["score"]
    assert result["winners"] == list(expected.winners(2).rows())
    assert (
        result["winners"][0]["document"] in cli("experiment", corpora[1], "--train", corpora[0]).out
    )


def test_a_table_never_replaces_the_corpus(cli, tmp_path):
    corpus = tmp_path / "texts.csv"
    corpus.write_text("text\na b\nc d\n")
    assert "also being read" in cli("adaptation", corpus, "-o", corpus).err
    assert "also being read" in cli("adaptation", tmp_path, "-o", corpus).err
    assert corpus.read_text() == "text\na b\nc d\n"


@pytest.mark.parametrize("content", ["", "One long text.\nWith no marks."])
def test_a_file_without_documents_is_told_how_to_mark_them(cli, tmp_path, content):
    (tmp_path / "text.txt").write_text(content)
    outcome = cli("adaptation", tmp_path / "text.txt")
    assert (outcome.status, outcome.out) == (1, "")
    assert "--documents line" in outcome.err


def test_two_tables_at_once_are_refused(cli, corpora):
    assert "different tables" in cli("adaptation", *corpora, "--bins", "--words", "a").err
