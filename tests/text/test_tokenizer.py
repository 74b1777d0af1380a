import dataclasses
import random
import unicodedata

import pytest

from burstlm.base.errors import BurstlmError
from burstlm.text.tokenizer import Tokenizer

PROSE, WHITESPACE, CHARS = Tokenizer(), Tokenizer("whitespace"), Tokenizer("chars")
EVERY_TOKENIZER = [
    Tokenizer(kind, lowercase, punctuation)
    for kind in ("text", "whitespace", "chars")
    for lowercase in (False, True)
    for punctuation in (True, False)
]
PIECES = [
    *"aAI1. .,'\"`-\n\t<>/:!?)(éΣ’“…।中😀\u0301\u200d\u00ad\u00a0\0\ud83d\U0001f1eb▁",
    *["Mr", "U.S", "The", "No", "<unk>", "<s>", "</s>", "://", "longerthaneight"],
]


def shown(tokenizer, text):
    return " | ".join(map(" ".join, tokenizer.sentences(text)))


def random_texts(count):
    chance = random.Random(1)
    return ["".join(chance.choices(PIECES, k=chance.randrange(12))) for _ in range(count)]


# Stored models depend on these results: add to them, but never change one.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello, world! How are you?", "Hello , world ! | How are you ?"),
        ("hello. how are you\nfine", "hello . | how are you | fine"),
        ("I don’t, l'été, dogs' 'tis", "I don't , l'été , dogs ' ' tis"),
        ("well-known - a--b snake_case _x_", "well-known - a -- b snake_case _ x _"),
        ("$25,000.50, 3.14 .5 12:30 1/2 5% a,b", "$ 25,000.50 , 3.14 .5 12:30 1/2 5 % a , b"),
        ("It was 1988. 12 came.", "It was 1988 . | 12 came ."),
        ("1. Mix well.", "1 . Mix well ."),
        ("Mr. Li met Gov. J. A. Cox.", "Mr. Li met Gov. J. A. Cox ."),
        ("The U.S. Army left the U.S. It ran.", "The U.S. Army left the U.S. | It ran ."),
        ("U.S.-led, non-U.S., Ph.D., e.g. The", "U.S.-led , non-U.S. , Ph.D. , e.g. The"),
        ("So did I. Bob came.", "So did I . | Bob came ."),
        ("No. 5 said No. Go.", "No. 5 said No . | Go ."),
        ("It was bad.The DVD.Then Mr.Li", "It was bad . | The DVD . | Then Mr. Li"),
        ("“Go.” He went. (Yes.) No", '" Go . " | He went . | ( Yes . ) | No'),
        ("``Why?'' she asked. \"So", '" Why ? " she asked . | " So'),
        ("« Oui ! » Il part. « Non »", "« Oui ! » | Il part . | « Non »"),
        ("_Go._ **No.** *Yes", "_ Go . _ | ** No . ** | * Yes"),
        ("Well… maybe.... No?!! Yes", "Well ... maybe ... | No ? !! | Yes"),
        ("See https://a.org/x?y=1. a@b.org AT&T", "See https://a.org/x?y=1 . | a@b.org AT&T"),
        ("यह हिन्दी है। ठीक", "यह हिन्दी है । | ठीक"),
        ("كيف حالك؟ می\u200cروم", "كيف حالك ؟ | می\u200cروم"),
        ("בית־ספר ۱۲٫۵", "בית־ספר ۱۲٫۵"),
        ("Это т.е. так. Да", "Это т.е. так . | Да"),
        ("hi👩\u200d👧👍🏽🇫🇷🇩🇪❤\ufe0f", "hi 👩\u200d👧 👍🏽 🇫🇷 🇩🇪 ❤\ufe0f"),
        ("e\u0301te\u0301 co\u00adop\u00a0a\u200fb\u200bc", "été coop ab c"),
        ("<s> a <unk> b . </s>", "a <unk> b ."),
        (" \n\n", ""),
    ],
)
def test_prose(text, expected):
    assert shown(PROSE, text) == expected


def test_whitespace_changes_nothing():
    assert WHITESPACE.sentences("<s> A, \u00a0 \x85\te\u0301 </s>\n\n\u3000") == [
        ["A,", "\u00a0", "\x85", "e\u0301"],
        ["\u3000"],
    ]


def test_chars():
    assert shown(CHARS, " He\u0301 \t it’s \n中") == "H é ▁ i t ' s | 中"
    assert CHARS.join(CHARS.sentences("a b")[0]) == "a b"


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("text", "él no | ος 😀"), ("whitespace", "él no. ος 😀"), ("chars", "é l ▁ n o ▁ ο ς ▁ 😀")],
)
def test_lowercase_without_punctuation(kind, expected):
    assert shown(Tokenizer(kind, True, False), "ÉL — no. ΟΣ 😀\n?!") == expected


def test_join_puts_prose_back():
    text = 'He said "go, now" (twice) for $5.'
    assert PROSE.join(PROSE.sentences(text)[0]) == text


@pytest.mark.parametrize(
    ("tokenizer", "text", "tokens", "is_open", "prefix", "start"),
    [
        (PROSE, "", "", False, "", 0),
        (PROSE, "I wa", "I", True, "wa", 2),
        (PROSE, "I want ", "I want", True, "", 7),
        (PROSE, "Hi. Ho", "Hi .", False, "Ho", 4),
        (PROSE, "Hi.", "Hi .", False, "", 3),
        (PROSE, "Hi\n", "Hi", False, "", 3),
        (PROSE, "Mr. ", "Mr.", True, "", 4),
        (PROSE, "I don’", "I", True, "don'", 2),
        (PROSE, "a '", "a '", True, "", 3),
        (PROSE, "(e\u0301te\u0301", "(", True, "été", 1),
        (PROSE, "a,well-kn", "a ,", True, "well-kn", 2),
        (PROSE, "❤\ufe0f", "❤\ufe0f", True, "", 2),
        (Tokenizer(lowercase=True), "A ΟΣ", "a", True, "οσ", 2),
        (WHITESPACE, "a b,", "a", True, "b,", 2),
        (WHITESPACE, "a </s> ", "a </s>", False, "", 7),
        (CHARS, "a b ", "a ▁ b ▁", True, "", 4),
    ],
)
def test_typing(tokenizer, text, tokens, is_open, prefix, start):
    spaced, *rest = tokenizer.so_far(text, typing=True)
    assert (spaced.decode().split(), *rest) == (tokens.split(), is_open, prefix, start)


def test_last_word_is_complete_unless_typing():
    assert PROSE.so_far("I wa", typing=False) == (b"I wa ", True, "", 4)


@pytest.mark.parametrize("tokenizer", EVERY_TOKENIZER, ids=str)
def test_lines_and_texts_do_not_affect_each_other(tokenizer):
    texts = random_texts(400)
    each = [tokenizer.sentences(text) for text in texts]
    assert tokenizer.sentences("\n".join(texts)) == [s for sentences in each for s in sentences]
    *many, rest = tokenizer.spaced_many(texts).split(b"\n\xff")
    assert not rest
    assert [part.split() for part in many] == [tokenizer.spaced(text).split() for text in texts]


def test_prefix_is_what_the_rest_of_the_text_spells():
    for text in random_texts(2000):
        typed = PROSE.so_far(text, typing=True)
        assert PROSE.so_far(text[typed.prefix_start :], typing=True)[2:] == (typed.prefix, 0)


def test_prose_loses_no_letter_and_ignores_decomposition():
    for text in random_texts(2000):
        spaced = PROSE.spaced(text)
        composed = unicodedata.normalize("NFC", text)
        assert [*filter(str.isalnum, spaced.decode())] == [*filter(str.isalnum, composed)]
        assert PROSE.spaced(unicodedata.normalize("NFD", text)) == spaced


def test_settings_are_checked_and_stored():
    assert Tokenizer(**dataclasses.asdict(CHARS)) == CHARS
    with pytest.raises(BurstlmError, match="whitespace"):
        Tokenizer("words")
    with pytest.raises(BurstlmError, match="True or False"):
        Tokenizer(lowercase="no")
