import random
import string

import pytest
from pytest import approx

import burstlm
from burstlm import BurstlmError, Language, Predictor


def words(predictor, text, k=5, **options):
    return [each.word for each in predictor.suggest(text, k, **options)]


def counted(**counts):
    lines = [word for word, count in counts.items() for _ in range(count)]
    return burstlm.train(["\n".join(lines)], order=1, tokens="whitespace", static=True)


def test_next_word_and_completion(predictor):
    assert words(predictor, "I want to ")[0] == "go"
    first = predictor.suggest("I want some wa")[0]
    assert (first.word, first.source, first.start, first.end) == ("water", "model", 12, 14)


@pytest.mark.parametrize("text", ["", "I want ", "Come with me", "Stay. ", 'She said, "', "t"])
def test_lists_are_ranked_words_with_none_twice(predictor, text):
    offered = predictor.suggest(text, 1000)
    probabilities = [each.probability for each in offered]
    assert offered and probabilities == sorted(probabilities, reverse=True)
    assert 0 < sum(probabilities) <= 1 + 1e-5
    assert len({each.word.lower() for each in offered}) == len(offered)
    assert all(each.word[0].isalpha() for each in offered)


def test_a_probability_is_the_sum_of_the_words_variants(model):
    text = "with me\nWe may go " if model.tokenizer.kind == "text" else "with me\nwe may go "
    expected = dict(zip(model.vocabulary, model.distribution(text), strict=True))
    offered = Predictor(model).suggest(text, 1000)
    assert len(offered) > 40
    for each in offered:
        total = sum(p for word, p in expected.items() if word.lower() == each.word.lower())
        assert each.probability == approx(total, rel=1e-4)


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("ete", "été"),
        ("éte", "été"),
        ("e\u0301t", "été"),
        ("dont", "don't"),
        ("don’", "don't"),
        ("don'", "don't"),
        ("ETE", "ÉTÉ"),
    ],
)
def test_accents_and_apostrophes_may_be_left_out(predictor, typed, word):
    first = predictor.suggest(f"so {typed}")[0]
    assert (first.word, first.source, first.start) == (word, "model", 3)


def test_an_accent_or_apostrophe_that_is_typed_counts(predictor):
    assert words(predictor, "so é") == ["été"]
    assert [each.word for each in predictor.suggest("so don'") if each.source == "model"] == [
        "don't"
    ]


@pytest.mark.parametrize(
    ("typed", "word"),
    [("strass", "straße"), ("lodz", "łódź"), ("oeu", "œuvre"), ("ΟΔΟΣ", "ΟΔΟΣ"), ("еж", "ёжик")],
)
def test_other_alphabets(typed, word):
    model = counted(straße=1, łódź=1, œuvre=1, οδος=1, ёжик=1)
    assert words(Predictor(model), typed) == [word]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("I want some Wa", "Water"),
        ("I want some WA", "WATER"),
        ("I WANT TO ", "GO"),
        ("I WANT TO G", "GO"),
        ("I ", "want"),
        ("Come with me. ", "I"),
        ("Come with me. sta", "Stay"),
        ("come with me. I will. sta", "stay"),
        ("sta", "stay"),
        ('Go. "Sta', "Stay"),
    ],
)
def test_capitals_follow_the_typist(predictor, text, first):
    assert words(predictor, text)[0] == first


def test_sentences_start_with_capitals_unless_the_typist_uses_none(spaced):
    assert all(word[0].isupper() for word in words(Predictor(spaced), "Go home. "))
    assert all(word.islower() for word in words(Predictor(spaced), "go home\n"))


def test_a_cased_model_gives_names_their_capitals(cased):
    predictor = Predictor(cased)
    assert words(predictor, "we may go to ")[0] == "London"
    assert words(predictor, "go to london on ")[0] == "Monday"
    assert words(predictor, "and so sta")[0] == "stay"  # It was only seen first in a sentence.
    assert {"I", "I'm", "it's"} <= set(words(predictor, "and so i", 9))


def test_spellings_give_capitals_to_a_model_without_them(spaced):
    predictor = Predictor(Language(spaced, spellings=["London", "I", "may", "May"]))
    assert words(predictor, "go to lo") == ["London"]
    assert "I" in words(predictor, "so i")
    assert words(predictor, "we ma")[0] == "may"


def test_words_that_are_always_in_capitals_do_not_pass_for_capitals_lock():
    language = Language(counted(ok=1, i=1, so=1, go=9), spellings=["OK", "I", "so", "SO"])
    assert words(Predictor(language), "OK I ")[0] == "go"
    assert words(Predictor(language), "SO I ")[0] == "GO"
    assert words(Predictor(language), "go S") == ["So"]


def test_a_title_with_a_stop_is_the_models_word_without_one():
    model = burstlm.train(["mr smith\nthe end\nthe top"], order=2, tokens="whitespace", static=True)
    assert words(Predictor(model), "Ask Mr. ")[0] == "smith"


def test_a_model_all_in_capitals_is_read_as_uncased():
    model = burstlm.train(["GO HOME NOW"], order=2, tokens="whitespace", static=True)
    assert words(Predictor(model), "go ")[0] == "home"


def test_capitals_and_punctuation_reach_a_model_that_has_neither(spaced):
    predictor = Predictor(spaced)

    def probabilities(text):
        return [(each.word.lower(), each.probability) for each in predictor.suggest(text)]

    assert probabilities("I call my Mother, and ") == probabilities("i call my mother and ")
    assert probabilities("Go home! “I want ") == probabilities("go home\ni want ")
    assert probabilities("Go home.\r\n") == probabilities("go home\n")


def test_punctuation_stuck_to_a_models_tokens_is_not_offered(prose):
    predictor = Predictor(burstlm.train([prose], order=3, tokens="whitespace", static=True))
    assert words(predictor, "Stay with ")[0] == "me"
    assert words(predictor, "I call my mother, ")[0] == "and"
    assert all(word[-1].isalpha() for word in words(predictor, "so ", 1000))


def test_a_models_own_odd_words_can_be_completed():
    predictor = Predictor(counted(**{"c++": 2, "u.s.": 2, "cat": 5, "[noise]": 9, "<UNK>": 9}))
    assert words(predictor, "in c+") == ["c++"]
    assert words(predictor, "the u.") == ["u.s."]
    assert words(predictor, "so ") == ["cat", "c++", "u.s.", "so"]


def test_words_first_met_in_the_document_are_offered(predictor):
    text = "We saw Noriega and a quokka. Then we saw "
    assert [(each.word, each.source) for each in predictor.suggest(text + "no")] == [
        ("Noriega", "document")
    ]
    assert words(predictor, text + "qu") == ["quokka"]
    assert words(predictor, "Then we saw qu") == []


def test_a_capital_favours_the_documents_names(predictor):
    text = "They saw Wilbur there. Come "
    assert words(predictor, text + "wi")[0] == "with"
    assert words(predictor, text + "Wi")[0] == "Wilbur"


def test_a_title_does_not_capitalise_a_word_for_good(predictor):
    assert words(predictor, "We saw The End. It is the best. So is th")[0] == "the"


@pytest.mark.parametrize("typed", ["wnat", "wnt", "wamt", "wannt", "awnt"])
def test_a_mistyped_prefix_still_finds_the_word(predictor, typed):
    assert predictor.suggest(f"I {typed}")[0][::2][:2] == ("want", "typo")


def test_two_slips_are_survived_if_the_second_is_near_the_end():
    assert words(Predictor(counted(tomorrow=1, today=1)), "tommorow") == ["tomorrow"]


@pytest.mark.parametrize(
    ("text", "result"), [("a super-wat", "a super-water "), ("l'ét", "l'été ")]
)
def test_the_last_part_of_an_unknown_compound_is_completed(predictor, text, result):
    assert predictor.suggest(text)[0].apply(text) == result


def test_near_matches_come_after_exact_ones():
    offered = Predictor(counted(form=1, formal=1, from_=500)).suggest("for")
    assert [each.source for each in offered] == ["model", "model", "typo"]
    assert offered[2].probability <= offered[1].probability


def one_slip_from(typed, letters):
    cuts = [(typed[:i], typed[i:]) for i in range(len(typed) + 1)]
    near = {a + letter + b[skip:] for a, b in cuts for letter in [*letters, ""] for skip in (0, 1)}
    return near | {a + b[1] + b[0] + b[2:] for a, b in cuts if len(b) > 1}


def test_matches_are_those_of_a_plain_search():
    rng = random.Random(0)
    vocabulary = {"".join(rng.choices("abcд", k=rng.randint(1, 7))) for _ in range(400)}
    predictor = Predictor(counted(**{word: rng.randint(1, 5) for word in sorted(vocabulary)}))
    for _ in range(60):
        typed = "".join(rng.choices("abcд", k=rng.randint(3, 5)))
        offered = predictor.suggest(typed, 1000)
        near = tuple(one_slip_from(typed, "abcд"))
        exact = {word for word in vocabulary if word.startswith(typed)}
        assert {each.word for each in offered if each.source == "model"} == exact
        expected = sorted(word for word in vocabulary if word.startswith(near))
        assert sorted(each.word for each in offered) == expected


def test_the_word_list_is_the_last_resort(spaced):
    listed = ["wait", "Wales", "wallaby", "want", "wasp", "tehee", "tehr", "tehsil"]
    predictor = Predictor(Language(spaced, words=listed))
    offered = predictor.suggest("so wa", 6)
    assert [each.source for each in offered] == ["model"] * 3 + ["word list"] * 3
    assert [each.word for each in offered[3:]] == ["wait", "Wales", "wallaby"]
    assert words(predictor, "is teh", 3) == ["tehee", "tehr", "the"]
    predictor.block("wait")
    assert "wait" not in words(predictor, "so wai")


def test_what_is_already_typed_gives_way_to_other_words():
    predictor = Predictor(counted(the=9, then=3, they=2))
    assert words(predictor, "so the", 2) == ["then", "they"]
    assert words(predictor, "so the", 3) == ["the", "then", "they"]


def test_skipping_words_that_were_passed_over():
    predictor = Predictor(counted(abcd=9, abce=7, abcf=5, abcg=3, abch=2))
    assert words(predictor, "ab", 2) == ["abcd", "abce"]
    assert words(predictor, "a", 2, skip_passed=True) == ["abcf", "abcg"]
    assert words(predictor, "ab", 2, skip_passed=True) == ["abch"]


@pytest.mark.parametrize(
    ("text", "result"),
    [("I want some wa", "I want some water "), ("I call my mother,", "I call my mother, and ")],
)
def test_taking_a_suggestion(predictor, text, result):
    assert predictor.suggest(text)[0].apply(text) == result


def test_abbreviations(spaced):
    predictor = Predictor(spaced, abbreviations={"BRB": "be right back"})
    predictor.profile.abbreviate("wa", "what about")
    assert predictor.suggest("ok brb")[0] == ("be right back", 1, "abbreviation", 3, 6)
    assert words(predictor, "Brb")[0] == "Be right back"
    assert words(predictor, "I wa", 2) == ["what about", "want"]
    predictor.profile.abbreviate("wa", None)
    assert words(predictor, "I wa")[0] == "want"


def test_abbreviations_keep_their_punctuation(predictor):
    predictor.profile.abbreviate(";w", "https://example.org/ann at 10:30am")
    assert predictor.suggest("see ;w")[0][2:] == ("abbreviation", 4, 6)
    assert predictor.suggest("see w")[0].source == "model"
    with pytest.raises(BurstlmError, match="looks like a password"):
        predictor.profile.abbreviate("key", "https://example.org/zq7plumX9")


def test_phrases(predictor):
    for _ in range(5):
        predictor.learn("Please turn lights off")
    phrase = predictor.phrases("Please tu")[0]
    assert (phrase.word, phrase.source, phrase.start) == ("turn lights off", "profile", 7)
    assert phrase.probability < predictor.suggest("Please tu")[0].probability
    assert predictor.phrases("Please tu", most_words=2)[0].word == "turn lights"


def test_next_characters(predictor):
    assert next(iter(predictor.next_characters("I want some Wa"))) == "t"
    assert next(iter(predictor.next_characters("I want some water"))) == " "
    assert next(iter(predictor.next_characters("A quokka and a quo"))) == "k"
    assert next(iter(predictor.next_characters("Go home,"))) == " "
    for text in ["", "I wa", "zzqq", "é", "so,"]:
        probabilities = predictor.next_characters(text)
        assert sum(probabilities.values()) == approx(1)
        assert all(probabilities[letter] > 0 for letter in "aeioué")


def test_next_characters_are_sums_over_words():
    predictor = Predictor(counted(cat=500, cab=300, ca=100, cats=100, dog=700))
    found = predictor.next_characters("ca")
    assert [found[each] for each in "tb "] == approx([0.6, 0.3, 0.1], abs=0.01)


def test_explanations(predictor):
    predictor.learn("I call Zorblat")
    text = "A quokka is here. I call "
    offered = {each.word: each for each in predictor.suggest(text, 1000)}
    for word in ["my", "Zorblat", "quokka"]:
        reasons = predictor.explain(text, word)
        assert reasons.probability == offered[word].probability
        assert sum(reasons[1:6]) == approx(1)
    assert predictor.explain(text, "zorblat").profile == 1
    assert predictor.explain(text, "quokka").history == approx(1)
    assert predictor.explain(text, "quokka").uses_in_document == 1
    assert predictor.explain(text, "my").ngram > 0.5
    assert predictor.explain(text, "never").probability == 0


def test_a_word_that_the_document_has_raised_says_so(adaptive):
    text = "Then map paper. A map paper. One map paper. So map "
    assert Predictor(adaptive).suggest(text)[0][::2][:2] == ("paper", "document")


def test_the_source_is_the_document_just_when_it_doubles_a_word(adaptive):
    text = "Then map paper. A map paper. I want to map paper. I want to "
    plain = {each.word: each for each in Predictor(adaptive.without_adaptation()).suggest(text, 99)}
    offered = {each.word: each for each in Predictor(adaptive).suggest(text, 99)}
    for word in ["map", "paper", "want", "to"]:
        doubled = offered[word].probability > 2 * plain[word].probability
        assert (offered[word].source, plain[word].source) == (
            "document" if doubled else "model",
            "model",
        )


def test_any_text_at_all_is_safe(predictor):
    rng = random.Random(1)
    parts = [
        *string.punctuation,
        *" \n\r\t\0\u00a0\u0301\u200d\ud83d😀İßſ中",
        "<s>",
        "</s>",
        "<unk>",
        "the",
        "I",
    ]
    for text in ["x" * 100_000, "." * 5000, "\n" * 5000, " " * 100_000]:
        predictor.suggest(text)
    for _ in range(300):
        text = "".join(rng.choices(parts, k=rng.randrange(12)))
        for each in predictor.suggest(text, skip_passed=True):
            assert 0 <= each.start <= each.end == len(text) and each.word.encode()
        predictor.next_characters(text)
        predictor.learn(text)


def test_bad_requests_are_explained(spaced):
    predictor = Predictor(spaced)
    assert predictor.suggest("I ", 0) == []
    for arguments, cause in [((None,), "string"), (("a", -1), "0 or more"), (("a", 2.5), "whole")]:
        with pytest.raises(BurstlmError, match=cause):
            predictor.suggest(*arguments)
    predictor.close()
    with pytest.raises(BurstlmError, match="closed"):
        predictor.suggest("a")
    with pytest.raises(BurstlmError, match="model of words"):
        Predictor(burstlm.train(["abc"], order=2, tokens="chars", static=True))


@pytest.mark.parametrize(
    "line", ["loquat 12", "  12 loquat", '"loquat",12', "1;loquat", "loquat/SM", "# lol\n7\nloquat"]
)
def test_a_word_list_may_have_counts_flags_and_comments(spaced, tmp_path, line):
    (tmp_path / "words.csv").write_text(line)
    assert Language(spaced, words=tmp_path / "words.csv").word_list.spellings == ["loquat"]


def test_a_language_folder(spaced, tmp_path):
    with pytest.raises(BurstlmError, match=r"no model\.blm"):
        Predictor(tmp_path)
    spaced.save(tmp_path / "model.blm")
    (tmp_path / "spellings.txt").write_bytes(b"\xef\xbb\xbfLondon\r\n\r\nMonday\r\n")
    (tmp_path / "words.txt").write_text("loquat\n")
    assert words(Predictor(tmp_path), "to lo") == ["London", "loquat"]


TURKISH = "Bu ışık için. Işık var. İyi kız geldi. Bu iyi. Ben İzmir ve Irak için irade ve ilk kıyı."


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("Var. iç", "İçin"),
        ("İl", "İlk"),
        ("Bu iy", "iyi"),
        ("Ben iz", "İzmir"),
        ("BU İÇ", "İÇİN"),
        ("Ir", "Irak"),
        ("Bu ış", "ışık"),
        ("Var. ış", "Işık"),
        ("İYİ KIZ ", "GELDİ"),
    ],
)
def test_turkish_pairs_its_two_kinds_of_i(typed, word):
    offered = words(Predictor(burstlm.train([TURKISH * 3], 3, static=True)), typed)
    assert offered[0] == word
    assert len(set(offered)) == len(offered)


def test_turkish_words_are_forgotten_and_blocked_in_any_case():
    predictor = Predictor(burstlm.train([TURKISH], 3, static=True))
    predictor.learn("Ben İnegöl")
    assert predictor.forget("inegöl")
    predictor.block("Işık")
    assert "ışık" not in words(predictor, "Bu ış")


def test_turkish_corrections_keep_their_kind_of_i():
    predictor = Predictor(burstlm.train([TURKISH * 3 + " İnsanlar ve insanlar."], 3, static=True))
    assert predictor.correct("İnsanlra ve insanlar.") == "İnsanlar ve insanlar."


def test_one_turkish_name_does_not_change_a_languages_capitals(prose):
    predictor = Predictor(burstlm.train([prose + "We saw Yıldız."], 3, static=True))
    assert words(predictor, "SO IS")[0] == "IS"
    assert words(predictor, "Go. is")[0] == "Is"


def test_greek_capitals_have_no_accents_and_are_still_known():
    text = "Ναι κύριε πρόεδρε. Προς το σπίτι. Πάμε προς εδώ. Όχι προς εκεί. " * 3
    predictor = Predictor(burstlm.train([text], 3, static=True))
    assert words(predictor, "ΝΑΙ ΚΥΡΙΕ ΠΡ")[0] == "ΠΡΟΕΔΡΕ"
    assert words(predictor, "Όχ")[0] == "Όχι"
