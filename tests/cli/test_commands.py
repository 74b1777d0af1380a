import json
import re
import subprocess
import sys

import pytest
from pytest import approx
from reference import static

import burstlm
from burstlm.base.messages import progress
from burstlm.cli.terminal import messages_on_stderr

TRAIN_K = ["--order", 2, "--static", "--tokens", "whitespace", "--discounts", 0.75]


@pytest.fixture
def model(cli, tmp_path):
    (tmp_path / "train.txt").write_text("a b\na c\n")
    result = cli("train", tmp_path / "train.txt", "-o", tmp_path / "k.blm", *TRAIN_K)
    assert (result.status, result.out) == (0, "")
    return tmp_path / "k.blm"


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text.txt").write_text("a b\n\na zzz\n")
    return tmp_path / "text.txt"


def process(*arguments, **settings):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **settings)


def test_score_gives_a_line_for_every_line(cli, model, text):
    expected = burstlm.load(model).score_many(["a b", "", "a zzz"])
    assert list(map(float, cli("score", model, text).out.split())) == approx(expected, abs=1e-6)
    records = map(json.loads, cli("score", model, text, "--json").out.splitlines())
    assert [record["log10"] for record in records] == approx(expected, abs=1e-6)


def test_score_detail(cli, model, text):
    assert re.search("\tzzz\t-1.04575.\t1\tunknown\n", cli("score", model, text, "--detail").out)
    last = json.loads(cli("score", model, text, "--detail", "--json").out.splitlines()[-1])
    assert [10 ** term["log10"] for term in last["tokens"]] == approx([551 / 800, 0.09, 0.37])


def test_standard_input(tmp_path):
    path = tmp_path / "k.blm"
    assert (
        process("-m", "burstlm", "train", "-", "-o", path, *TRAIN_K, input="a b\na c").stdout == ""
    )
    assert process("-m", "burstlm", "score", path, input="a b").stdout == "-1.037455\n"


def test_eval(cli, model, text):
    result = cli("eval", model, text, "--json").json
    assert result["perplexity"] == approx((2.217268 * 3.519638) ** 0.5)
    assert (result["tokens"], result["unknown"], result["documents"]) == (6, 1, 2)
    assert "perplexity known" in cli("eval", model, text).out


def test_signature_changes_with_whatever_changes_the_number(cli, model, text, tmp_path):
    static("a b / a c", 2, discounts=0.5).save(tmp_path / "other.blm")
    variants = [
        [model],
        [tmp_path / "other.blm"],
        [model, "--lowercase"],
        [model, "--tokens=chars"],
    ]
    signatures = {cli("eval", *each, text, "--json").json["signature"] for each in variants}
    assert len(signatures) == len(variants)


def test_distribution_and_sample(cli, model):
    following = cli("distribution", "a", "-m", model, "--json").json
    assert (following["b"], sum(following.values())) == approx((101 / 400, 1))
    expected = burstlm.load(model).sample(count=4, seed=3)
    assert cli("sample", "-m", model, "-n", 4, "--seed", 3).out.splitlines() == expected


def test_predict(cli, model):
    suggestions = cli("predict", "a ", "--model", model, "-k", 2, "--json").json["suggestions"]
    assert [each["word"] for each in suggestions] == ["b", "c"]
    assert cli("predict", "a c", "--model", model).out.split()[0] == "c"


def test_info_and_check(cli, model, tmp_path):
    info = cli("info", model, "--json").json
    assert (info["order"], info["ngrams"], info["smoothing"]) == (2, [6, 5], "kneser-ney")
    assert cli("check", model, "--json").json["ok"]
    broken = static("a b", 2)
    broken.parts.trie.levels[1].logprobs[0] = 0
    broken.save(tmp_path / "broken.blm")
    result = cli("check", tmp_path / "broken.blm")
    assert result.status == 1
    assert "<s>" in result.out


def test_control_characters_do_not_reach_the_terminal(cli, tmp_path):
    static("\x1b[2J", 1).save(tmp_path / "m.blm")
    assert "\\x1b[2J\t" in cli("distribution", "-m", tmp_path / "m.blm").out


def test_mistakes_get_one_line(cli, model, text, tmp_path):
    for arguments, cause in [
        (["info", tmp_path / "none.blm"], "no such model"),
        (["train", tmp_path / "none.txt", "-o", model], "none.txt"),
        (["train", text, "-o", text], "extension"),
        (["train", model, "-o", tmp_path / "m.blm"], "model"),
        (["train", text, "-o", model, "--discounts", "x"], "numbers between commas"),
        (["sample", "-m", model, "--temperature", 0], "temperature"),
    ]:
        result = cli(*arguments)
        assert (result.status, result.out, result.err.count("\n")) == (1, "", 0)
        assert cause in result.err


def test_an_interrupted_bar_gives_the_cursor_back(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with pytest.raises(KeyboardInterrupt), messages_on_stderr():
        stage = progress("Reading")
        stage.__enter__()  # As in a generator that is never resumed.
        raise KeyboardInterrupt
    assert re.findall(r"\?25([lh])", capsys.readouterr().err) == ["l", "h"]


def test_help_imports_neither_numba_nor_numpy():
    result = process("-X", "importtime", "-m", "burstlm", "--help")
    assert "train" in result.stdout
    assert "numba" not in result.stderr
    assert "numpy" not in result.stderr


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere only a shell expands arguments")
def test_text_is_not_expanded_as_a_path(cli):
    assert process("-m", "burstlm", "predict", "~").stdout == cli("predict", "~").out
