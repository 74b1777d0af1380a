import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import burstlm
from burstlm.server import typists as holding
from burstlm.server.answering import MOST_BYTES, warm_up
from burstlm.server.lines import serve_lines
from burstlm.server.requests import REQUESTS
from burstlm.server.typists import Typists

ANA, BEN = "a" * 16, "b" * 16


def through_lines(language, *lines):
    given = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines]
    answers = io.BytesIO()
    serve_lines(Typists(language, trusted=True), io.BytesIO(b"\n".join(given)), answers)
    return [json.loads(line) for line in answers.getvalue().decode("ascii").splitlines()]


def test_http_and_lines_give_the_same_answers_in_the_documented_form(server, language):
    asked = {name: {"client": ANA, **kind.example} for name, kind in REQUESTS.items()}
    by_http = [server.ask(name, **fields) for name, fields in asked.items()]
    assert by_http == through_lines(language, *({"request": name} | asked[name] for name in asked))
    api = json.loads(server.send("/openapi.json", method="GET").body)
    assert list(api["paths"]) == [f"/{name}" for name in REQUESTS]
    for path, answer in zip(api["paths"].values(), by_http, strict=True):
        form = path["post"]["responses"]["200"]["content"]["application/json"]["schema"]["$ref"]
        assert list(api["components"]["schemas"][form.split("/")[-1]]["properties"]) == list(answer)


@pytest.mark.parametrize(
    "text", ["", "I wa", "😀😀 I wa", "Hi,", 'He said "', 'He said "no"', "cet e\u0301t", "I don’"]
)
def test_taking_a_suggestion_needs_no_offsets(server, language, text):
    expected = burstlm.Predictor(language).suggest(text)
    offers = server.ask("suggest", text=text)["suggestions"]
    assert expected
    for offer, suggestion in zip(offers, expected, strict=True):
        assert (offer["word"], offer["probability"], offer["source"]) == suggestion[:3]
        assert text.removesuffix(offer["replaces"]) + offer["insert"] == suggestion.apply(text)


def test_the_other_answers_are_the_predictors(server, language):
    predictor, text = burstlm.Predictor(language), "Zed came. Thank "
    assert server.ask("phrases", text=text)["suggestions"][0]["insert"] == "you very much "
    assert server.ask("characters", text=text)["characters"] == predictor.next_characters(text)
    assert server.ask("explain", text=text, words=["Zed"])["reasons"] == [
        {"word": "Zed", **predictor.explain(text, "Zed")._asdict()}
    ]
    assert "want" in server.words("I w", k=2)
    assert "want" not in server.words("I w", k=2, skip_passed=True)
    scores = server.ask("score", text="I want zzz.")
    assert scores["log10"] == language.model.score("I want zzz.")
    assert [each["token"] for each in scores["tokens"] if each["unknown"]] == ["zzz"]


def test_keys_become_words_and_mistakes_become_pieces(server):
    offer = server.ask("keypad", keys="4663", before="😀 I want to go")["suggestions"][0]
    assert (offer["replaces"], offer["insert"]) == ("", " home ")
    assert server.ask("keypad_sentence", keys="843 228 47 4663") == {"text": "the cat is good"}
    assert "not a key" in server.ask("keypad", 422, keys="1")["error"]
    corrected = server.ask("correct", text="😀 I wnat to go home.")
    assert corrected["text"] == "😀 I want to go home."
    assert [tuple(piece.values()) for piece in corrected["pieces"]] == [
        ("😀 I ", "😀 I "),
        ("wnat", "want"),
        (" to go home.", " to go home."),
    ]


def test_a_probability_of_zero_is_null():
    language = burstlm.Language(burstlm.train(["a b"], order=2, smoothing="mle", static=True))
    assert through_lines(language, {"request": "score", "text": "b a"})[0]["log10"] is None


def test_a_word_is_learned_listed_blocked_and_forgotten(server):
    assert server.words("call zo", client=ANA) == []
    assert server.ask("learn", client=ANA, text="call zorblat zq7plum!X9") == {"words_learned": 2}
    assert server.words("call zo", client=ANA) == ["zorblat"]
    listed = server.ask("words", client=ANA, limit=1)
    assert (listed["words"], listed["total"]) == ([{"word": "call", "uses": 1}], 2)
    assert server.ask("forget", client=ANA, word="Zorblat") == {"found": True}
    assert server.words("call zo", client=ANA) == []
    server.ask("block", client=ANA, word="want")
    assert "want" not in server.words("I w", client=ANA)
    assert server.ask("unblock", client=ANA, word="want") == {"found": True}
    server.ask("abbreviate", client=ANA, short="tvm", expansion="thanks very much")
    assert server.words("tvm", client=ANA)[0] == "thanks very much"


def test_what_one_client_writes_or_teaches_reaches_no_other(server):
    server.ask("learn", client=ANA, text="call zorblat")
    assert server.words("We met Zanzibar and Za")[0] == "Zanzibar"
    assert server.words("We met Zanzibar and z", client=ANA)
    for other in {"client": BEN}, {}:
        assert server.words("call z", **other) == server.words("We met Z", **other) == []
    assert server.ask("words", client=BEN)["words"] == []
    for guessable in {"client": "ana"}, {}:
        assert "UUID" in server.ask("learn", 422, text="call zorblat", **guessable)["error"]


def test_typists_who_outnumber_the_predictors_get_their_own_answers(serve, language):
    server = serve(most=3)

    def write(number):
        name, alone = f"Zed{'abcdefgh'[number]}", burstlm.Predictor(language)
        client = name * 4 if number % 2 else ""
        if client:
            server.ask("learn", client=client, text=f"{name}son")
            alone.learn(f"{name}son")
        text = "I want some water. " * 8 + f"I want {name} to go with Z"
        for stop in range(len(text) - 25, len(text) + 1):
            expected = [each.word for each in alone.suggest(text[:stop])]
            assert server.words(text[:stop], client=client) == expected
        return name in expected

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(write, range(8)))


def test_a_slow_request_holds_up_no_other_typist(server, monkeypatch):
    started, may_end = threading.Event(), threading.Event()

    def learn_slowly(profile, text):
        with profile.database.writing():
            started.set()
            return int(may_end.wait(60))

    monkeypatch.setattr(burstlm.Profile, "learn", learn_slowly)
    with ThreadPoolExecutor(2) as pool:
        slow = pool.submit(server.ask, "learn", client=ANA, text="")
        started.wait(60)
        waiting = pool.submit(server.words, "I w", client=ANA)
        assert all(server.words("I w", client=BEN) for _ in range(5))
        may_end.set()
        assert slow.result() == {"words_learned": 1} and waiting.result()


def test_each_typists_work_is_kept_until_others_need_the_room(language):
    typists, story = Typists(language, most=3), "Once upon a time. " * 10
    named, nameless = typists.predictor(ANA, "I"), typists.predictor("", story)
    assert typists.predictor("", f"And {story}") is not nameless
    assert typists.predictor(ANA, story) is named
    typists.predictor(BEN, "")
    assert typists.predictor(ANA, "") is named
    assert typists.predictor("", story) is not nameless
    assert typists.predictor("", story) is typists.predictor("", f"{story} The end")


def test_few_typists_keep_the_work_of_correcting(language):
    typists = Typists(language)
    first = typists.decoder(ANA, "")
    assert typists.decoder(ANA, "") is first is not typists.predictor(ANA, "")
    for other in "abcd":
        typists.decoder(other, "")
    assert typists.decoder(ANA, "") is not first


def test_learning_in_memory_is_bounded(server, monkeypatch):
    monkeypatch.setattr(holding, "_ALL_PROFILES_BYTES", 3 * holding._CONNECTION_BYTES)
    for client in ANA, BEN:
        server.ask("learn", client=client, text="zorblat")
    assert server.words("zo", client=BEN) == server.words("zo", client=ANA) == ["zorblat"]
    server.ask("learn", client="c" * 16, text="zorblat")
    assert (server.words("zo", client=ANA), server.words("zo", client=BEN)) == (["zorblat"], [])
    monkeypatch.setattr(holding, "_PROFILE_BYTES", 1)
    assert "--profile" in server.ask("learn", 422, client=ANA, text="more")["error"]
    assert server.ask("forget", client=ANA, word="zorblat") == {"found": True}


def test_a_profile_is_one_persons_and_only_learning_changes_it(serve, language, tmp_path):
    with burstlm.Profile(tmp_path / "me.db") as profile:
        server, empty = serve(profile=profile), profile.path.read_bytes()
        warm_up(language)
        server.words("call zorblat zo")
        assert server.ask("info")["saved"] and profile.path.read_bytes() == empty
        server.ask("learn", text="call zorblat")
        assert server.words("zo", client="tablet") == ["zorblat"]
        server.ask("forget", word="zorblat")
        assert b"zorblat" not in profile.path.read_bytes()


def test_each_line_is_answered_in_turn_whatever_came_before(language):
    answers = through_lines(
        language,
        b'\xef\xbb\xbf{"id": 1, "request": "learn", "text": "zorblat"}\r',
        b"  \r",
        b'{"request": "suggest", "text": "' + b"a" * (2 * MOST_BYTES + 9) + b'"}',
        b"I want",
        {"id": "\u2028", "text": "I w"},
        {"id": [], "request": "info"},
        {"id": 0, "request": "suggest", "text": "zo"},
    )
    assert [each.get("id") for each in answers] == [1, None, None, "\u2028", None, 0]
    causes = ["8 MB", "not JSON", "Name the request", '"id" must']
    assert all(cause in each["error"] for cause, each in zip(causes, answers[1:5], strict=True))
    assert answers[-1]["suggestions"][0]["word"] == "zorblat"
