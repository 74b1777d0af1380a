import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest
from pytest import approx

import burstlm
from burstlm import BurstlmError, Predictor, Profile
from burstlm.predict import personal


def words(predictor, text, k=5):
    return [each.word for each in predictor.suggest(text, k)]


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.iterdir()))


def exported(profile, folder):
    profile.export(folder / "export.json")
    content = json.loads((folder / "export.json").read_text("utf-8"))
    return {**content, "spellings": sorted(content["spellings"])}


def made_up(rng, count):
    return ["".join(rng.choices("bdgklmnprst", k=3)) + rng.choice("aeiou") for _ in range(count)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "me.db"


def test_asking_stores_nothing(model, path):
    with Predictor(model, path) as predictor:
        predictor.learn("Come with me")
        before = all_bytes(path.parent)
        for size in range(9):
            text = "zq7plum "[:size]
            predictor.suggest(text), predictor.phrases(text), predictor.next_characters(text)
        assert all_bytes(path.parent) == before


def test_without_a_profile_no_file_is_made(spaced, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Predictor(spaced) as predictor:
        predictor.learn("the plumbago")
        assert words(predictor, "plu") == ["plumbago"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "secret",
    [
        "zq7plum!X9",
        "hunter2",
        "h3ll0",
        "Bob99",
        "correct-horse-battery-staple",
        "JBSW Y3DP EHPK 3PXP",
        "Summer2024!",
        "p@ssword",
        "pa$$word",
        "Tr0ub4dor&3",
        "xKqPzmWvRt",
        "4111 1111 1111 1111",
        "4111-1111-1111-1111",
        "4111111111111111",
        "2580",
        "GB82 WEST 1234 5698 7654 32",
        "AKIAIOSFODNN7EXAMPLE",
        "sk-proj-abcDEF123ghiJKL456",
        "ghp_abcdefghijklmnop",
        "ABCDE-FGHJK-MNPQR",
        "123e4567-e89b-12d3-a456-426614174000",
        "https://ann:swordfish@example.org/inbox",
        "-----BEGIN PRIVATE KEY-----\nMIIEvQ\nabcd\n-----END PRIVATE KEY-----",
    ],
)
def test_secrets_are_not_stored(path, secret):
    with Profile(path) as profile:
        profile.learn(f"use {secret} today")
        assert sorted(each.word for each in profile.words()) == ["today", "use"]
        assert exported(profile, path.parent)["ngrams"] == {"<s> use": 1}


@pytest.mark.parametrize(
    "text",
    [
        "my password is swordfish",
        "Password: swordfish",
        "the password for the bank is swordfish.",
        "the passphrase is correct horse swordfish staple",
        "My password’s swordfish",
        "I changed my password to purple swordfish",
        "Wifi password\r\n  swordfish",
        "What is the password?\nswordfish",
        'use {"db_password": "swordfish"}',
        "mot de passe\u00a0: swordfish",
        "swordfish is my new password",
        "my PIN is two swordfish",
    ],
)
def test_announced_secrets_are_not_stored(path, text):
    with Profile(path) as profile:
        assert profile.learn(text)
    assert b"swordfish" not in all_bytes(path.parent)


@pytest.mark.parametrize(
    "word",
    """PyTorch McDonald's iPhone COVID-19 1990s mp3 21st 20-year-old well-to-do mother-in-law
    ann@example.org example.org Donaudampfschifffahrtsgesellschaft strengths naïveté U.S.A. AT&T
    Geschichtsschreibung हिन्दी""".split(),  # noqa: SIM905
)
def test_ordinary_words_are_stored(word):
    with Profile() as profile:
        profile.learn(f"use {word} today")
        assert word in [each.word for each in profile.words()]


def test_a_secret_takes_no_more_than_its_line():
    with Profile() as profile:
        profile.learn("I forgot my password.\nnever mind")
        assert len(profile.words()) == 6


def test_a_forgotten_word_leaves_no_trace(model, path):
    rng = random.Random(0)
    with Predictor(model, path) as predictor:
        predictor.learn(" ".join(made_up(rng, 3000)))
        before = [predictor.suggest(text, 20) for text in ("", "pl", "I want ")]
        for _ in range(3):
            predictor.learn("plumbago\nPlumbago's\nplumbago'll\nPLUMBAGO-blue")
        predictor.profile.abbreviate("pb", "my Plumbago plant")
        assert predictor.suggest("plum")[0][::2][:2] == ("plumbago", "profile")
        assert predictor.forget("Plumbago") and not predictor.forget("plumbago")
        assert b"lumbago" not in all_bytes(path.parent).lower()
        assert [predictor.suggest(text, 20) for text in ("", "pl", "I want ")] == before


def test_counts_are_those_of_a_plain_count_less_what_was_forgotten(path):
    rng = random.Random(1)
    vocabulary = sorted(set(made_up(rng, 400)))
    lines = [[vocabulary[0], *rng.choices(vocabulary, k=rng.randrange(8))] for _ in range(600)]
    expected = Counter(
        " ".join(["<s>", *line][start : start + size])
        for line in lines
        for size in (2, 3, 4)
        for start in range(len(line) + 2 - size)
    )
    with Profile(path) as profile:
        for start in range(0, 600, 150):
            profile.learn("\n".join(map(" ".join, lines[start : start + 150])))
        assert exported(profile, path.parent)["ngrams"] == expected
        gone = set(vocabulary[:2])
        for word in gone:
            profile.forget(word)
        left = {ngram: count for ngram, count in expected.items() if not gone & {*ngram.split()}}
        assert exported(profile, path.parent)["ngrams"] == left


def test_forgetting_a_word_spares_others_that_contain_it():
    with Profile() as profile:
        profile.learn("Don said don't donate to London")
        profile.forget("don")
        assert {each.word for each in profile.words()} == {
            "said",
            "don't",
            "donate",
            "to",
            "London",
        }


@pytest.mark.parametrize("context", ["", "Come ", "so the "])
def test_a_typo_seen_once_does_not_displace_the_word(predictor, context):
    predictor.learn(f"{context}wiht")
    offered = words(predictor, f"{context}wi")
    assert offered.index("with") < offered.index("wiht")
    assert context == "so the " or offered[0] == "with"


@pytest.mark.parametrize(("typo", "word"), [("recieve", "receive"), ("tommorow", "tomorrow")])
def test_nor_does_it_displace_a_rare_word_until_it_is_used_again(typo, word):
    text = "so it is\n" * 10_000 + word
    model = burstlm.train([text], order=1, tokens="whitespace", smoothing="mle", static=True)
    predictor = Predictor(model)
    predictor.learn(f"so {typo}")
    assert words(predictor, f"so {typo[:3]}") == [word, typo]
    predictor.learn(f"so {typo}")
    assert words(predictor, f"so {typo[:3]}") == [typo, word]


def test_a_blocked_word_never_returns(model, path):
    with Predictor(model, path) as predictor:
        predictor.learn("come wiht me")
        predictor.block("Wiht")
        predictor.block("water")
        for _ in range(5):
            predictor.learn("come wiht me")
    with Predictor(model, path) as predictor:
        for typed in ["", "wi", "Wi", "wiht", "wihtt", "wat"]:
            offered = words(predictor, f"Come Wiht water, come wiht me. Come {typed}", 1000)
            assert not {"wiht", "water"} & set(map(str.lower, offered))
        assert predictor.profile.blocked() == ["water", "wiht"]
        assert predictor.forget("wiht") and predictor.profile.unblock("water")
        assert b"wiht" not in all_bytes(path.parent)
        assert words(predictor, "some wat")[0] == "water"


def test_learned_capitals(predictor):
    for _ in range(3):
        predictor.learn("Maybe we use PyTorch")
    assert "maybe" in words(predictor, "I think ma")
    assert "Maybe" in words(predictor, "I think Ma")
    assert words(predictor, "we use py")[0] == "PyTorch"
    offered = words(predictor, "Maybe not. MAYBE so. I think ", 1000)
    assert len(set(map(str.lower, offered))) == len(offered)


def test_a_profile_is_the_same_when_reopened(model, path):
    with Predictor(model, path) as predictor:
        predictor.suggest("call ")
        predictor.learn("call zorblat")
        before = predictor.suggest("call ")
    assert ("zorblat", "profile") in [(each.word, each.source) for each in before]
    with Predictor(model, path) as predictor:
        assert predictor.suggest("call ") == before


def test_a_profile_gains_weight_as_it_grows(predictor):
    probabilities = []
    for _ in range(6):
        predictor.learn("I want zorblat")
        probabilities.append(predictor.explain("I want ", "zorblat").probability)
    assert probabilities == sorted(set(probabilities))
    assert words(predictor, "I want ")[0] == "zorblat"


def test_the_mixture_worked_by_hand(spaced, monkeypatch):
    monkeypatch.setattr(personal, "SHARES", [(0.5, 0.5, 2.0, 0.0), *[(0.5, 0.5, 1.0, 1.0)] * 3])
    predictor = Predictor(spaced)
    predictor.learn("call zorblat\ncall zorblat")
    unigram, longer = 0.5 * 1.5 / (4 + 2), 0.5 * 1.5 / (2 + 2)
    expected = longer + (1 - longer) * (longer + (1 - longer) * unigram)
    a_word_is_next = 1 - spaced.distribution("call")[spaced.vocabulary.index("</s>")]
    found = predictor.explain("call ", "zorblat").probability
    assert found == approx(expected * a_word_is_next, rel=1e-5)
    total = sum(each.probability for each in predictor.suggest("call ", 1000))
    unknown = spaced.distribution("call")[spaced.vocabulary.index("<unk>")]
    assert total == approx(
        a_word_is_next - unknown * (1 - longer) ** 2 * (1 - 2 * unigram), rel=1e-5
    )


def test_listing():
    with Profile() as profile:
        profile.learn("We met Zoë in May. We may meet Zoë, and we may not.")
        assert profile.words(limit=3) == [("may", 3), ("we", 3), ("Zoë", 2)]
        assert profile.words("ZOE") == [("Zoë", 2)]
        profile.learn("I'm here")
        assert profile.words("im") == [("I'm", 1)]


def test_export_and_import(spaced, tmp_path):
    with Predictor(spaced) as old, Predictor(spaced) as new:
        old.learn("I call Zorblat. We use PyTorch, naïvely.")
        old.block("wiht")
        old.profile.abbreviate("brb", "be right back")
        content = exported(old.profile, tmp_path)
        assert new.profile.import_profile(tmp_path / "export.json") == 7
        assert exported(new.profile, tmp_path) == content
        assert new.suggest("I call ") == old.suggest("I call ")


@pytest.mark.parametrize(
    "change",
    [{"words": []}, {"words": {"a": -1}}, {"blocked": "ab"}, {"version": 2}, {"format": None}],
)
def test_a_bad_export_changes_nothing(tmp_path, change):
    with Profile() as profile:
        profile.learn("one two")
        content = exported(profile, tmp_path)
        (tmp_path / "bad.json").write_text(json.dumps(content | change))
        with pytest.raises(BurstlmError, match=r"bad\.json"):
            profile.import_profile(tmp_path / "bad.json")
        assert exported(profile, tmp_path) == content


def test_an_edited_export_is_read_as_text_is(tmp_path):
    with Profile() as profile:
        profile.learn("ask Zoë")
        content = exported(profile, tmp_path)
        path = tmp_path / "edited.json"
        path.write_text(json.dumps(content | {"spellings": [["Zoe\u0308", "capitals", 5]]}))
        profile.import_profile(path)
        assert profile.words("z") == [("Zoë", 2)]
        path.write_text(json.dumps(content | {"ngrams": {"ask zoë": "2"}}))
        with pytest.raises(BurstlmError, match='"ngrams" is missing or malformed'):
            profile.import_profile(path)


def test_importing_documents_undoes_hard_wraps(tmp_path):
    (tmp_path / "letter.txt").write_text(
        "Dear Ann, it has been a very long time since I last wrote to tell you how\r\n"
        "zorblat is getting on.\r\n"
    )
    with Profile() as profile:
        assert profile.import_documents(tmp_path) == 21
        assert "how zorblat" in exported(profile, tmp_path)["ngrams"]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_the_owner_can_read_a_profile_or_its_export(path):
    with Profile(path) as profile:
        assert path.stat().st_mode & 0o777 == 0o600
        profile.export(path.with_suffix(".json"))
        with pytest.raises(BurstlmError, match="profile itself"):
            profile.export(path)
    path.chmod(0o644)
    Profile(path).close()
    assert [each.stat().st_mode & 0o777 for each in path.parent.iterdir()] == [0o600] * 2


def test_other_files_are_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    (tmp_path / "notes.txt").write_text("Dear diary\n" * 100)
    (tmp_path / "x").write_text("x")
    before = all_bytes(tmp_path)
    for path in [*tmp_path.iterdir(), tmp_path, tmp_path / "missing" / "me.db"]:
        with pytest.raises(BurstlmError, match=r"not a|folder"):
            Profile(path)
    assert all_bytes(tmp_path) == before


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE words SET word = CAST(word || x'ff' AS TEXT)",
        "UPDATE spellings SET kind = 9",
        "UPDATE words SET id = id + 100",
    ],
)
def test_a_damaged_profile_is_reported_without_its_words(spaced, path, damage):
    with Profile(path) as profile:
        profile.learn("Zorblat")
        profile.database.query(damage)
    with pytest.raises(BurstlmError, match="is damaged") as raised, Predictor(spaced, path) as it:
        it.suggest("z")
        it.profile.export(path.with_suffix(".json"))
    assert "zorblat" not in str(raised.value).lower()


def test_one_predictor_sees_anothers_changes_at_once(spaced, path):
    with Predictor(spaced, path) as one, Predictor(spaced, path) as other:
        assert words(other, "a plu") == []
        one.learn("a plumbago")
        assert words(other, "a plu") == ["plumbago"]
        one.forget("plumbago")
        one.learn("a plural")
        assert words(other, "a plu") == ["plural"]


WRITER = """
import sys, burstlm
profile = burstlm.Profile(sys.argv[1])
for done in range(1, int(sys.argv[2]) + 1):
    profile.learn("alpha beta gamma")
    print(done, flush=True)
"""


def writer(path, times):
    command = [sys.executable, "-c", WRITER, str(path), str(times)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_two_processes_lose_nothing(path):
    with writer(path, 30) as other, Profile(path) as profile:
        other.stdout.readline()
        for _ in range(30):
            profile.learn("alpha beta gamma")
        assert other.wait() == 0
        assert profile.words() == [("alpha", 60), ("beta", 60), ("gamma", 60)]


def test_a_profile_survives_a_kill_during_a_write(path):
    with writer(path, 10**6) as other:
        other.stdout.readline()
        deadline = time.monotonic() + 10
        while not path.with_name("me.db-journal").exists():
            assert time.monotonic() < deadline
        other.kill()
        done = 1 + len(other.stdout.readlines())
    with Profile(path) as profile:
        content = exported(profile, path.parent)
        assert profile.database.query("PRAGMA integrity_check") == [("ok",)]
    assert {*content["words"].values(), *content["ngrams"].values()} in ({done}, {done + 1})
