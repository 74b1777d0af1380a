"""Trnka's simple predictor (2009), as a baseline.

It fills the list from the trigrams that follow the context, then the bigrams, the unigrams, the
document's own words and the word list. Nothing is mixed, so one score can hold both a word's tier
and its place within the tier.
"""

import numpy as np

from burstlm.predict.candidates import empty_ranking, ranked
from burstlm.predict.document import Document
from burstlm.predict.index import Typed, offer_matches
from burstlm.predict.language import Language
from burstlm.predict.typist import word_being_typed
from burstlm.predict.writing import capitalised

_TIER = 100.0  # More than the range of a log10 probability.


class SimplePredictor:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._document = Document(language.lexicon)
        lexicon = language.lexicon
        self._number_of = np.arange(lexicon.size)
        self._number_of[lexicon.others] = lexicon.others_numbers.clip(0)
        self._unigrams = _TIER + np.log10(lexicon.frequencies.clip(1e-30))
        self._scores = self._unigrams
        self._latest: tuple[str | None, int, list[str]] = (None, 0, [])

    def suggest(self, text: str, k: int) -> list[str]:
        if text != self._latest[0] or k > self._latest[1]:
            self._latest = (text, k, self._fill(text, k))
        return self._latest[2][:k]

    def _fill(self, text: str, k: int) -> list[str]:
        lexicon, word_list, document = (
            self._language.lexicon,
            self._language.word_list,
            self._document,
        )
        prefix, start = word_being_typed(text, lexicon)
        if document.read(text, start) or self._latest[0] is None:
            self._score_ngrams()
        typed = Typed.of(prefix)
        best, scores = empty_ranking(k)
        offer_matches(lexicon.index.address, 0, self._scores, *typed, best, scores)
        words = [lexicon.spelling(number, None, False) for number, _ in ranked(best, scores)]
        if len(words) < k:
            new = document.numbers[document.numbers >= lexicon.size] - lexicon.size
            uses = np.bincount(new, minlength=len(document.new_words)).astype(np.float32)
            for index, weights in (document.new_words, uses), (word_list.index, word_list.shares):
                best, scores = empty_ranking(2 * k)
                offer_matches(index.address, 0, weights, *typed, best, scores)
                words += [index.words[number] for number, _ in ranked(best, scores)]
        opening = prefix[:1].isupper() or not (prefix or document.sentence(1))
        words = list(dict.fromkeys(words))[:k]
        return [capitalised(word, lexicon.dotted) for word in words] if opening else words

    def _score_ngrams(self) -> None:
        levels, self._scores = self._language.model.parts.trie.levels, self._unigrams.copy()
        contexts = self._language.next_word.contexts(self._document.context(2))
        for level, node in enumerate(contexts[:2].tolist()):
            if node >= 0:
                children, below = (
                    slice(*levels[level].child_starts(node, node + 1)),
                    levels[level + 1],
                )
                scores = (level + 2) * _TIER + below.logprobs[children].clip(1 - _TIER)
                np.maximum.at(self._scores, self._number_of[below.words[children]], scores)
