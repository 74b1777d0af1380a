import pytest

import burstlm


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.blm"
    burstlm.train(["I want to go home. I want some water."], order=3, static=True).save(path)
    return path


def test_predict(cli, model):
    assert cli("predict", "I want some Wa", "-m", model).out.split()[::2][:2] == ["Water", "model"]
    first = cli("predict", "I wnat", "-m", model, "--json").json["suggestions"][0]
    assert [first[name] for name in ("word", "source", "start", "end")] == ["want", "typo", 2, 6]
    assert cli("predict", "I want to ", "-m", model, "--phrases").out.startswith("go home\t")
    assert next(iter(cli("predict", "I wa", "-m", model, "--characters", "--json").json)) == "n"


def test_a_profile_from_start_to_finish(cli, model, tmp_path):
    me, letter = tmp_path / "me.db", tmp_path / "letter.txt"
    letter.write_text("I want Zorblat. I want tea.\n")

    def first(text):
        return cli("predict", text, "-m", model, "--profile", me).out.partition("\t")[0]

    assert "no such profile" in cli("predict", "I", "-m", model, "--profile", me).err
    assert cli("profile", "learn", me, letter, "--json").json == {"words_learned": 6}
    assert first("I want z") == "Zorblat"
    cli("profile", "block", me, "tea", "water")
    cli("profile", "unblock", me, "water")
    cli("profile", "abbreviate", me, "brb", "be right back")
    assert first("brb") == "be right back"
    listed = cli("profile", "list", me, "--json").json
    assert listed["words"][-1] == {"word": "Zorblat", "uses": 1} and listed["blocked"] == ["tea"]
    assert "be right back" in cli("profile", "list", me).out

    cli("profile", "export", me, tmp_path / "me.json")
    assert cli("profile", "forget", me, "zorblat", "other").err == "other was not in the profile.\n"
    assert first("I want z") == ""
    cli("profile", "import", tmp_path / "new.db", tmp_path / "me.json")
    assert cli("profile", "list", tmp_path / "new.db", "--json").json == listed
    assert "not JSON" in cli("profile", "import", me, letter).err


def test_keystrokes(cli, model, tmp_path):
    (tmp_path / "text.txt").write_text("I want to go home.\n")
    result = cli("keystrokes", model, tmp_path / "text.txt", "--json").json
    assert list(result["savings"]) == [str(size) for size in range(1, 11)]
    assert (result["unaided_keys"], result["pressed_keys"]["5"]) == (19, 7)
    options = ["--windows", "5", "--punctuation", "dropped", "--no-baseline"]
    assert "72.22%" in cli("keystrokes", model, tmp_path / "text.txt", *options).out
    assert (
        "whole numbers" in cli("keystrokes", model, tmp_path / "text.txt", "--windows", "1.5").err
    )
