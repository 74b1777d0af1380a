"""Files saved by every released format version still open, whole.

A version's folder never changes. Its answers.json is what `answers` gave when it was saved.
"""

import json
import lzma
from pathlib import Path

import pytest

import burstlm
from burstlm.base.container import FORMAT_VERSION

FOLDERS = sorted(Path(__file__).parent.glob("[0-9]*"))
TEXT = "w1 t0x1 n3 w2 new t0x2\nw1 n3 t0x1 new w3 n3"


def answers(path):
    if path.suffix == ".blm":
        model = burstlm.load(path)
        return [*model.info()["ngrams"], model.score(TEXT), model.evaluate([TEXT]).perplexity]
    if path.suffix == ".blc":
        counts = burstlm.load_counts(path)
        return [counts["w1"], counts["w1 w2"], burstlm.train([], counts=counts).score(TEXT)]
    with burstlm.Profile(path if path.suffix == ".db" else None) as profile:
        if path.suffix == ".json":
            profile.import_profile(path)
        following = burstlm.Predictor(profile=profile).suggest("Please call ")[0].word
        words = [f"{word} {count}" for word, count in profile.words()]
        return [following, *words, *profile.blocked(), *profile.abbreviations().values()]


@pytest.mark.parametrize(
    "stored",
    [path for folder in FOLDERS for path in sorted(folder.glob("*.xz"))],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_a_stored_file_gives_the_answers_that_it_gave(stored, tmp_path):
    path = tmp_path / stored.stem
    path.write_bytes(lzma.decompress(stored.read_bytes()))
    expected = json.loads(stored.with_name("answers.json").read_text(encoding="utf-8"))
    assert answers(path) == [
        pytest.approx(each, rel=1e-3) if isinstance(each, float) else each
        for each in expected[stored.stem]
    ]


def test_the_current_version_has_its_folder():
    assert str(FORMAT_VERSION) in [folder.name for folder in FOLDERS]
