"""Any request gets a result or a refusal. FUZZ_ROUNDS and FUZZ_SEED set a longer run."""

import io
import json
import os
import random

import pytest

import burstlm
from burstlm.server.lines import serve_lines
from burstlm.server.requests import REQUESTS
from burstlm.server.typists import Typists

ROUNDS, SEED = int(os.environ.get("FUZZ_ROUNDS", 600)), int(os.environ.get("FUZZ_SEED", 0))
PIECES = [
    *["I", "want", "wnat", "Zed", "WHAT", "don’t", "c++", "U.S.", "e\u0301", "843", "2", "a" * 70],
    *["<s>", "</s>", "<unk>", "<script>", "=SUM(A1)", "%s", "{0}", "';--", "1=ab", "phone", "2=é"],
    *"      \n\n\r\t\0\x01\x1c\x7f\x85\xa0\xad\xfe\xff.,'\"-_?\\=0İßŉǅﬁΣ東שकि😀𝒜²½",
    *"\u0301\u200b\u200d\u2028\u202e\ufeff\uffff\ud83d\ude00\U0010ffff",
]
ODD = [None, True, -1, 0, 1, 10, 100, 2**31, 10**30, 0.5, 1e-320, float("nan"), [], {}, [[]], [1]]


def some_text(rng):
    return "".join(rng.choices(PIECES, k=rng.choice([0, 1, 1, 2, 3, 5, 9, 30])))


def some_value(rng, field):
    kind = field.get("type", "string")
    if rng.random() < 0.05:
        return rng.choice([*ODD, some_text(rng), {some_text(rng): some_text(rng)}])
    if kind == "array":
        return [some_text(rng) for _ in range(rng.randrange(4))]
    if kind == "string":
        likely = {
            "Keys": "".join(rng.choices("23456789" * 3 + "0 .", k=rng.randrange(12))),
            "Layout": rng.choice(["phone", "four", "2=abc 3=é'", f"2={some_text(rng)}"]),
            "Word": rng.choice(PIECES[:20]) + rng.choice(PIECES),
        }
        return likely.get(field["title"] if rng.random() < 0.8 else None, some_text(rng))
    return {"integer": rng.randrange(11), "number": rng.random() / 2}.get(kind, rng.random() < 0.5)


def some_lines(rng):
    schemas = {name: kind.model_json_schema() for name, kind in REQUESTS.items()}
    for _ in range(ROUNDS):
        name = rng.choice(list(schemas))
        request = {"request": name} | {
            key: some_value(rng, field)
            for key, field in schemas[name]["properties"].items()
            if rng.random() < (0.98 if key in schemas[name].get("required", ()) else 0.15)
        }
        line = bytearray(json.dumps(request).encode())
        for _ in range(rng.choice([0] * 9 + [1, 3])):
            line[rng.randrange(len(line))] = rng.choice(b'\0\xff\xed\x80"\\{[,:9e ')
        yield bytes(line)


def faults(typists, lines):
    for line in lines:
        answers = io.BytesIO()
        serve_lines(typists, io.BytesIO(line), answers)
        answer = json.loads(answers.getvalue())
        if "fault in burstlm" in answer.get("error", ""):
            yield line


@pytest.mark.parametrize("adaptive", [False, True])
def test_random_requests_meet_no_fault(language, adaptive):
    served = burstlm.Language(language.model.adapted()) if adaptive else language
    lines = some_lines(random.Random(2 * SEED + adaptive))
    assert list(faults(Typists(served, most=4, trusted=True), lines)) == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 422, '"text" of suggest: Field required'),
        (b"[]", 400, "not a JSON object"),
        (b'{"text": "caf\xe9"}', 400, "not UTF-8 (byte 14)"),
        pytest.param(b"[" * 1_000_000, 400, "too deep", id="deep"),
        pytest.param(b'{"k": %b}' % (b"9" * 9999), 400, "too long", id="long"),
        (b'{"text": "", "k": NaN}', 422, '"k" of suggest'),
        (b'{"text": "", "k": 2.5}', 422, '"k" of suggest'),
        (b'{"text": "", "\\ud83d": 1}', 422, "Use: client, text, k"),
    ],
)
def test_a_malformed_request_is_told_the_cause(server, body, status, cause):
    response = server.send("/suggest", body)
    assert response.status == status and cause in json.loads(response.body)["error"]


def test_a_whole_number_may_have_a_point(server):
    assert len(server.words("I ", k=2.0)) == 2


def test_a_vanishing_chance_of_wrong_keys_is_none(server):
    assert server.ask("keypad_sentence", keys="843 6", wrong_keys=5e-324) == server.ask(
        "keypad_sentence", keys="843 6"
    )


def test_half_an_emoji_is_read_as_a_symbol(server):
    assert server.words("\ude00 I w") == server.words("\ufffd I w") != []
    assert server.ask("explain", text="", words=["\ud83d"])["reasons"][0]["word"] == "\ufffd"


def test_a_huge_text_with_no_words_is_not_read_whole(server, monkeypatch):
    sizes = []
    monkeypatch.setattr(
        burstlm.Predictor, "suggest", lambda _, text, *k, **skip: sizes.append(len(text)) or []
    )
    server.words(". " * 1_500_000)
    assert 1 << 16 <= sizes[0] <= 1 << 17
