"""What all typists of one language share: a model, proper capitals and a word list."""

import copy
import re
import threading
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.model import Model, load
from burstlm.ngram.prediction import NextWord
from burstlm.predict.candidates import empty_ranking
from burstlm.predict.folding import lowered
from burstlm.predict.index import Typed, WordIndex, offer_matches
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.speller import Speller
from burstlm.predict.typos import offer_near_matches
from burstlm.predict.writing import is_word
from burstlm.text.reading import Reading
from burstlm.text.sources import read_lines
from burstlm.text.tokenizer import Kind

ENGLISH = Path(__file__).parents[1] / "english"

Words = PathLike | Iterable[str]

# A line's first field, passing over a count or a rank before it. Hunspell's flags follow a slash.
_LISTED_WORD = re.compile(
    r"""^(?:[\d.]*[ \t,;"])*(?![\d.]+(?:[\s,;"]|$))([^\s,;/"#]+)""", re.MULTILINE
)

_lock = threading.Lock()
# A language holds its model, so the model's id is not used again while the entry lasts.
_of_model: WeakValueDictionary[int, "Language"] = WeakValueDictionary()


class Language:
    """It never changes and holds nothing that was typed, so any number of predictors can share it.

    `spellings` are words with their proper capitals, for a model that lacks them. Where two differ
    only in case, the first is the usual one. `words` is the last-resort list, commonest first.
    `withheld` words, such as obscenities, are not offered until the person has used them.
    Each is a file with a word a line, or the words themselves.
    """

    def __init__(
        self, model: Model, spellings: Words = (), words: Words = (), withheld: Words = ()
    ) -> None:
        if model.tokenizer.kind == "chars":
            raise BurstlmError(
                "This is a model of characters, and suggesting words needs a model of words. "
                "Train one with --tokens text."
            )
        self.model = model
        self.next_word = NextWord(model.parts.trie)
        self.lexicon = Lexicon(model, _read_words(spellings), _read_words(withheld))
        self.word_list = WordList(_read_words(words), self.lexicon)
        # These kernels are first needed in the middle of typing, which must not wait for them.
        index, scores, typed = self.lexicon.index.address, self.lexicon.frequencies, Typed.of("a")
        offer_matches(index, 0, scores, *typed, *empty_ranking(1))
        offer_near_matches(index, 0, scores, typed.key, *empty_ranking(1))

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon.index)

    def with_all_words(self) -> "Language":
        """The same, in the same memory, with no word withheld."""
        other = copy.copy(self)
        other.lexicon = copy.copy(self.lexicon)
        other.lexicon.withheld = frozenset()
        return other

    @classmethod
    def load(
        cls, path: PathLike, *, words: Words | None = None, tokens: Kind | None = None
    ) -> "Language":
        """A model file, or a folder of `model.blm` and any of the three lists.

        Those are `spellings.txt`, `words.txt` and `withheld.txt`, and may be compressed. `words`
        takes the place of the folder's.
        """
        model, folder = load(path, tokens), Path(path)
        if not folder.is_dir():
            return cls(model, (), words or ())
        spellings, listed, withheld = (
            min(folder.glob(f"{name}.txt*"), default=())
            for name in ("spellings", "words", "withheld")
        )
        return cls(model, spellings, listed if words is None else words, withheld)


def language_of(source: Language | Model | PathLike | None) -> Language:
    if isinstance(source, Language):
        return source
    with _lock:
        if source is None:
            return _english()
        if isinstance(source, Model):
            return _of_model.get(id(source)) or _of_model.setdefault(id(source), Language(source))
    return Language.load(source)


@cache
def _english() -> Language:
    return Language.load(ENGLISH)


class WordList:
    """The listed words that the model lacks."""

    def __init__(self, listed: list[str], lexicon: Lexicon) -> None:
        spellings: dict[str, str] = {}
        for spelling, word in zip(listed, lowered("\0".join(listed)).split("\0"), strict=False):
            if word not in lexicon.numbers and (word not in spellings or word == spelling):
                spellings[word] = spelling
        self.index = WordIndex(spellings)
        self.spellings = list(spellings.values())
        words = self.index.words
        ranks = np.arange(len(words))
        # An alphabetical list says nothing of frequency, and shorter words are commoner.
        if sum(map(str.__le__, words, words[1:])) > 0.9 * (len(words) - 1):
            ranks[np.argsort(list(map(len, words)), kind="stable")] = np.arange(len(words))
        zipf = 1 / (ranks + len(words) + 1.0)
        self.shares = (zipf / (zipf.sum() or 1)).astype(np.float32)
        """Each word's part of the probability of an unknown word."""

    @cached_property
    def by_word(self) -> dict[str, str]:
        """The spelling of each lowered word."""
        return dict(zip(self.index.words, self.spellings, strict=True))


def _read_words(source: Words) -> list[str]:
    if isinstance(source, str) or not isinstance(source, Iterable):
        batches = read_lines(Path(source), Reading(format="text"))
        source = (line for batch in batches for line in batch)
    return list(filter(is_word, _LISTED_WORD.findall("\n".join(source))))
