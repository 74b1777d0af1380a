"""A model's vocabulary as the words that a person means.

A model may list "the", "The" and "the," apart. They are variants of one word, whose number is the
id of the commonest.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import repeat

import numpy as np

from burstlm.base.arrays import Floats, from_log10
from burstlm.model import Model
from burstlm.predict.folding import lowered
from burstlm.predict.index import WordIndex
from burstlm.predict.writing import (
    LONGEST_WORD,
    SENTENCE_END,
    capitalised,
    in_capitals,
    is_english_i,
    is_word,
    tokens_of,
)
from burstlm.text.markers import BEGIN, FIRST_WORD

_OPENING_MARKS, _CLOSING_MARKS = '"(“«¿¡', '"),;:!?”»'
_MUCH_COMMONER = 30
_LARGE_VOCABULARY = 10_000
_DOTLESS_SHARE = 0.03


class Lexicon:
    """Threads can share it."""

    def __init__(
        self, model: Model, spellings: Iterable[str] = (), withheld: Iterable[str] = ()
    ) -> None:
        trie = model.parts.trie
        self.withheld = frozenset(map(lowered, withheld))
        """Words that are not offered until the person has used them."""
        self.tokens = model.parts.vocabulary.words
        self.size = len(self.tokens)
        self.ids = dict(zip(self.tokens[FIRST_WORD:], range(FIRST_WORD, self.size), strict=True))
        """Of each token, as the model spells it."""
        self.spaced_tokens = model.tokenizer.kind == "whitespace"
        self.is_large = self.size >= _LARGE_VOCABULARY
        unigrams = from_log10(trie.levels[0].logprobs).astype(np.float32)
        self._unigrams = unigrams

        self._bare = [""] * FIRST_WORD + [
            token if token.isalnum() and len(token) <= LONGEST_WORD else _word_in(token)
            for token in self.tokens[FIRST_WORD:]
        ]
        self._forms = self._bare.copy()
        joined = "\0".join(self._forms)
        dotless = ["ı" in form for form in self._forms] if "ı" in joined else []
        self.dotted = bool(unigrams[np.flatnonzero(dotless)].sum() > _DOTLESS_SHARE)
        """Whether i pairs with İ and ı with I, as in the languages that have many words with ı."""
        words = lowered(joined.replace("I", "ı") if self.dotted else joined).split("\0")
        by_frequency = np.argsort(unigrams, kind="stable").tolist()
        self.numbers = dict(zip(map(words.__getitem__, by_frequency), by_frequency, strict=True))
        """Of each lowered word."""
        del self.numbers[""]
        if self.dotted:  # `lowered` knows no language, and makes "işık" of "Işık".
            for word in [word for word in self.numbers if word[0] == "ı"]:
                self.numbers.setdefault(f"i{word[1:]}", self.numbers[word])
        number_of = np.fromiter(map(self.numbers.get, words, repeat(-1)), np.int32, self.size)
        is_number = number_of == np.arange(self.size)
        self.index = WordIndex(
            [w if kept else "" for w, kept in zip(words, is_number.tolist(), strict=True)]
        )
        self.others = np.flatnonzero(~is_number).astype(np.int32)
        """The ids that are not the number of a word."""
        self.others_numbers = number_of[self.others]
        """The word that each is a variant of, or -1."""
        self.frequencies = np.bincount(number_of + 1, unigrams, self.size + 1)[1:].astype(
            np.float32
        )
        """Each word's unigram probability."""

        self.by_capitals = {
            in_capitals(words[token], self.dotted): self.numbers[words[token]]
            for token in by_frequency
            if not words[token].isascii()
        }
        """For the words that lowering their capitals does not give back: GROSS, ΚΥΡΙΕ, KIZ."""

        self._variants: dict[int, list[int]] = defaultdict(list)
        for token in self.others[self.others_numbers >= 0].tolist():
            number = self.numbers[words[token]]
            self._variants[number] += [token] if self._variants[number] else [number, token]
        self._variants = dict(self._variants)
        self._openings = np.zeros(self.size, np.float32)
        """Each token's listed probability at the start of a sentence."""
        self._settle_capitals(model, words)
        self._given: dict[str, str] = {}
        self._named: dict[str, str] = {}
        for spelling in spellings:
            usual = self._given.setdefault(word := lowered(spelling), spelling)
            # One capital asks for "So" and "Who", not "SO" and "WHO".
            if spelling != spelling.lower() and (spelling == usual or not spelling.isupper()):
                self._named.setdefault(word, spelling)
        self.only_spellings = self._forms.copy()
        """By number, the `spelling` of each word whose context makes no difference to it."""
        for number in self._variants:
            self.only_spellings[number] = ""
        for word in self._given.keys() & self.numbers:
            self.only_spellings[self.numbers[word]] = self._given[word]
        self.names = np.zeros(self.size, np.float32)
        """1 for a word that has capitals of its own in some sense."""
        own = [
            n
            for n, form in zip(number_of.tolist(), self._forms, strict=True)
            if form != form.lower()
        ]
        self.names[own + [self.numbers[word] for word in self._named.keys() & self.numbers]] = 1

    def token_for(self, written: str, number: int, opens_sentence: bool) -> int:
        """The variant of a word that the model would have seen here."""
        variants = self._variants.get(number)
        if variants is None:
            return number
        variants = [each for each in variants if self.tokens[each][-1].isalnum()] or variants
        if opens_sentence:
            best = max(variants, key=self._openings.__getitem__)
            if self._openings[best]:
                return best
        best, token = max(variants, key=self._unigrams.__getitem__), self.ids.get(written)
        if token is None:
            return best
        if written.islower() or written.isupper():  # As some people write everything.
            return best if self._unigrams[best] > _MUCH_COMMONER * self._unigrams[token] else token
        return token

    def spelling(self, number: int, probabilities: Floats | None, as_name: bool) -> str:
        """A word as written inside a sentence: its likeliest variant, here or else anywhere."""
        word = self.index.words[number]
        if given := (as_name and self._named.get(word)) or self._given.get(word):
            return given
        if variants := self._variants.get(number):
            if as_name:
                variants = [each for each in variants if self._forms[each] != word] or variants
            weights = self._unigrams if probabilities is None else probabilities
            number = max(variants, key=weights.item)
        return self._forms[number]

    def given_spelling(self, word: str) -> str | None:
        return self._given.get(word)

    def variants(self, number: int) -> list[int]:
        return self._variants.get(number) or [number]

    def word_in(self, token: int) -> str:
        """A token without its punctuation, or nothing if it is no word."""
        return self._bare[token]

    def _settle_capitals(self, model: Model, words: list[str]) -> None:
        """Lower the forms whose capitals say nothing about the word."""
        forms, levels = self._forms, model.parts.trie.levels
        cased = [token for token, form in enumerate(forms) if form != words[token]]
        if cased and not any(map(str.islower, forms)) and all(forms[t].isupper() for t in cased):
            self._forms = words  # As in many models for speech recognition.
        elif cased and len(levels) > 1:
            first, past = levels[0].child_starts(BEGIN, BEGIN + 1).tolist()
            openers = levels[1].words[first:past]
            self._openings[openers] = from_log10(levels[1].logprobs[first:past])
            predecessors = np.bincount(levels[1].words, minlength=self.size)
            for token in openers[predecessors[openers] == 1].tolist():
                # A rare word is likelier to be a name than to have missed every other place.
                ordinary = not self.is_large or self.numbers.get(words[token]) in self._variants
                initial_only = forms[token] == capitalised(words[token], self.dotted)
                if ordinary and initial_only and not is_english_i(forms[token]):
                    forms[token] = words[token]


def _word_in(token: str) -> str:
    if not token.isalnum():
        token = token.lstrip(_OPENING_MARKS).rstrip(_CLOSING_MARKS)
        stem = token.rstrip(".")
        if stem != token and is_word(stem) and tokens_of(token)[-1] in (SENTENCE_END, "..."):
            token = stem
    return token if is_word(token) else ""
