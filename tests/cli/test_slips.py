"""The slips that people make get a message, and lose nothing."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from reference import static

import burstlm


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("a b\na c\n")
    Path("empty").touch()
    static(["a b", "a c"], 2).save("model.blm")
    return burstlm.load("model.blm")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "", "-o", "new.blm"], "after train is empty"),
        (["profile", "learn", "new.db", ""], "after new.db is empty"),
        (["profile", "learn", "new.db", "missing.txt"], "no such file"),
        (["predict", "a", "-m", "model.blm", "--profile", "empty"], "no such profile"),
        (["train", "a.txt", "-o", "new.blm", "--min-count", 9], "No word is seen 9 times"),
        (["shifts", "a.txt", "--reference", "empty"], "reference has no words"),
        (["keystrokes", "model.blm", "a.txt", "--windows", "1e30"], "sizes of 1 to 1,000"),
        (["prune", "model.blm", "--ngrams", 6, "-o", "model.blm"], "also being read"),
        (["compact", "model.blm", "-o", "./model.blm"], "also being read"),
        (["mix", "model.blm", "model.blm", "--dev", "a.txt", "-o", "model.blm"], "also being read"),
    ],
)
def test_a_slip_changes_no_file(cli, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = cli(*arguments)
    assert outcome.status == 1
    assert message in outcome.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_text_may_be_empty(cli):
    assert cli("predict", "", "-m", "model.blm").out.startswith("A\t")


def test_a_profile_is_not_a_text(cli):
    burstlm.Profile("me.db").close()
    assert "me.db is a profile" in cli("eval", "model.blm", "me.db").err


def test_a_model_may_be_a_folder_or_standard_input(cli, model, monkeypatch):
    assert cli("info", ".", "--json").json["checksum"] == model.checksum
    model.save("model.arpa")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("model.arpa").read_bytes())))
    assert cli("info", "-", "--json").json["ngrams"] == model.info()["ngrams"]


def test_closed_standard_input_is_empty(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    assert "has no words" in cli("eval", "model.blm", "-").err
    sys.stdin.close()


@pytest.mark.parametrize("arguments", [["info", "model.blm"], ["sample", "-m.", f"-n{10**30}"]])
def test_a_closed_pipe_ends_a_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "burstlm", *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False, timeout=300)
    os.close(writer)
    assert done.returncode == 1
    assert b"pipe" not in done.stderr.lower()


def test_a_path_in_place_of_a_model_is_told_how_to_open_it(model):
    for call in (
        lambda: burstlm.prune("model.blm", ngrams=5),
        lambda: burstlm.compact("model.blm"),
        lambda: burstlm.mix([model, "model.blm"], [0.5, 0.5]),
    ):
        with pytest.raises(burstlm.BurstlmError, match=r"Open it with burstlm\.load"):
            call()


def test_numpy_passes_for_python_and_a_dict_for_its_keys(model):
    assert burstlm.Language(model, words={"zebra": 3}).word_list.spellings == ["zebra"]
    assert len(model.predict(np.str_("a "), np.int64(2))) == 2
    assert burstlm.mix([model, model], np.array([0.5, 0.5], np.float32)).order == 2
