import pytest
from pytest import approx
from reference import markov_lines

from burstlm.ngram.smoothing.settings import FORMS

PLAIN = ["--static", "--tokens", "whitespace"]


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["train", "other", "test"]):
        (tmp_path / name).write_text("\n".join(markov_lines(seed)))


def test_comparison_agrees_with_training_each_through_arpa(cli):
    compare = ["smoothers", "train", "--test", "test", "--tokens", "whitespace"]
    rows = cli(*compare, "--json").json["smoothers"]
    assert len(rows) == sum(map(len, FORMS.values()))
    assert rows[-1]["smoothing"] == "mle" and rows[-1]["perplexity"] is None
    assert rows[-1]["impossible"] > 0 == rows[0]["impossible"]
    for row in rows[:-1]:
        choice = ["--smoothing", row["smoothing"], "--form", row["form"]]
        cli("train", "train", "-o", "m.arpa", "--order", 3, *PLAIN, *choice)
        found = cli("eval", "m.arpa", "test", "--json").json
        assert found["perplexity"] == approx(row["perplexity"], rel=1e-5)
    assert cli(*compare).out.splitlines()[1].split()[0] == rows[0]["smoothing"]


@pytest.mark.parametrize(
    "options, setting, expected",
    [
        ("--smoothing add-k --k 0.25", "k", 0.25),
        ("--cutoffs 0,1", "cutoffs", [0, 1]),
        ("--smoothing absolute --discounts 0.5", "discounts", [[0.5] * 3] * 2),
        ("--smoothing jelinek-mercer --weights .25,.25,.5", "lambdas", [[0.5], [0.5]]),
    ],
)
def test_settings_reach_the_model(cli, options, setting, expected):
    trained = cli("train", "train", "-o", "m.blm", "--order", 2, *PLAIN, "--json", *options.split())
    assert trained.json[setting] == expected


def test_mix_then_prune(cli):
    cli("train", "train", "-o", "a.blm", "--order", 3, *PLAIN)
    cli("train", "other", "-o", "b.arpa", "--order", 2, *PLAIN)
    assert "Weights: 0." in cli("mix", "a.blm", "b.arpa", "-o", "m.arpa", "--dev", "test").err
    given = cli("mix", "a.blm", "b.arpa", "-o", "m.blm", "--weights", "0.75,0.25", "--json")
    assert given.json["weights"] == [0.75, 0.25]
    pruned = cli("prune", "m.arpa", "-o", "p.blm", "--ngrams", 200, "--json")
    assert sum(pruned.json["ngrams"]) == 200
    assert cli("check", "p.blm").status == 0


def test_adaptive_parts_survive_all_but_mixing(cli):
    cli("train", "train", "-o", "m.blm", "--order", 3, "--tokens", "whitespace")
    assert cli("prune", "m.blm", "-o", "p.blm", "--ngrams", 500, "--json").json["adaptive"]
    assert cli("compact", "p.blm", "-o", "c.blm", "--json").json["adaptive"]
    pruned, packed = (cli("eval", name, "test", "--json").json for name in ("p.blm", "c.blm"))
    assert packed["perplexity"] == approx(pruned["perplexity"], rel=0.01)
    mixed = cli("mix", "m.blm", "c.blm", "-o", "x.blm", "--weights", ".5,.5", "--json")
    assert not mixed.json["adaptive"] and "adaptive parts are dropped" in mixed.err
