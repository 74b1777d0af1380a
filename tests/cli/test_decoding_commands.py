import pytest

import burstlm
from burstlm.cli.app import main


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.blm"
    burstlm.train(["We go home. The cat sat on the mat. " * 500], order=3, static=True).save(path)
    return path


def test_keypad(cli, model):
    assert cli("keypad", 843, "-m", model).out.startswith("the\t")
    assert cli("keypad", 46, 4663, "--before", "We", "-m", model).out == "go home\n"
    assert cli("keypad", "4604663", "-m", model, "--json").json == {"text": "go home"}
    assert "not a key" in cli("keypad", "8x", "-m", model).err


def test_correct(cli, model, tmp_path):
    letter = tmp_path / "letter.txt"
    letter.write_text("Teh  cat sat onthe mat.\n\n\tWe go hoem.\n")
    assert cli("correct", "-f", letter, "-m", model).out == (
        "The  cat sat on the mat.\n\n\tWe go home.\n"
    )
    assert cli("correct", "on teh mat", "-m", model, "--json").json == {
        "text": "on the mat",
        "changes": [{"start": 3, "end": 6, "typed": "teh", "replacement": "the"}],
    }
    assert "--file" in cli("correct", letter, "-m", model).err


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", f"utf-{n}") for n in ("8", "16-le", "16-be"))],
)
def test_correct_keeps_every_other_byte(capsysbinary, model, tmp_path, mark, encoding):
    letter, text = tmp_path / "letter.txt", mark + "{} cat sat. £ \r\n\r\n\tWe go\r{}.\nThe mat"
    letter.write_bytes(text.format("Teh", "hoem").encode(encoding))
    with pytest.raises(SystemExit):
        main(["correct", f"-f{letter}", f"-m{model}", "--encoding", "utf-8" if mark else encoding])
    assert capsysbinary.readouterr().out == text.format("The", "home").encode(encoding)
