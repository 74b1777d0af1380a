"""The corpus under study and its reference collection, in one vocabulary."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from burstlm.base import memory, spilling
from burstlm.base.arrays import Indexes
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify
from burstlm.burstiness.terms import NO_TERM, Terms
from burstlm.burstiness.units import Unit, Units, digests, unit_starts, units_of
from burstlm.burstiness.variants import commonest_forms
from burstlm.text.corpus import Corpus, read_corpus
from burstlm.text.reading import Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

Some = TypeVar("Some", bound=Sized)

LONGEST_TERM = 10

_HOW_TO_MARK = (
    "Each file is a document, as is each record of JSON Lines, CSV or Parquet, and each string of "
    "a Python list. To cut a file into documents, give --documents paragraph (at blank lines) or "
    "--documents line."
)


@dataclass(frozen=True)
class Texts:
    corpus: Corpus
    reference: Corpus | None
    tokenizer: Tokenizer
    leaders: Indexes | None = None
    """If variants were merged, the id that each word's tokens now have."""
    _units: dict[tuple[Unit, int], list[Units]] = field(default_factory=dict, init=False)

    @classmethod
    def read(
        cls,
        source: Source | Corpus,
        reference: Source | Corpus | None,
        tokenizer: Tokenizer,
        reading: Reading,
    ) -> "Texts":
        def read(text: Source | Corpus) -> Corpus:
            return text if isinstance(text, Corpus) else read_corpus(text, tokenizer, reading)

        corpus = read(source)
        if not corpus.document_count:
            raise BurstlmError(f"The corpus has no documents with words in them. {_HOW_TO_MARK}")
        if reference is None:
            return cls(corpus, None, tokenizer)
        other = read(reference)
        vocabulary = Vocabulary.of([*corpus.vocabulary.words, *other.vocabulary.words])
        corpus, other = corpus.reindexed(vocabulary), other.reindexed(vocabulary)
        return cls(corpus, _without(other, corpus), tokenizer)

    def stemmed(self, language: str) -> "Texts":
        """With every word replaced by the commonest word that has its stem."""
        leaders = commonest_forms(self.corpus.vocabulary, self.corpus.word_counts(), language)

        def merged(text: Corpus) -> Corpus:
            tokens = spilling.tabulated(
                len(text.tokens), np.int32, lambda p: leaders[text.tokens[p]]
            )
            return replace(text, tokens=tokens)

        reference = self.reference and merged(self.reference)
        return Texts(merged(self.corpus), reference, self.tokenizer, leaders)

    def sampled(self, unit: Unit, most: int) -> "Texts":
        """With at most so many units in each collection, evenly spread."""
        reference = self.reference and _thinned(self.reference, unit, most)
        return replace(self, corpus=_thinned(self.corpus, unit, most), reference=reference)

    def units(self, unit: Unit, order: int) -> tuple[Units, Units | None]:
        """Those of the corpus, and of the reference if there is one."""
        if (unit, order) not in self._units:
            corpora = [self.corpus, self.reference] if self.reference else [self.corpus]
            with memory.limit_of(self.corpus.tokens):
                self._units[unit, order] = units_of(corpora, unit, order)
        found = self._units[unit, order]
        return found[0], found[1] if self.reference else None

    def terms(self, unit: Unit, order: int) -> Terms:
        return self.units(unit, order)[0].terms

    def tokens_of(self, phrase: str) -> list[str]:
        """A word or phrase that the user names, as the corpus spells it."""
        vocabulary = self.corpus.vocabulary
        # Out of its sentence, a token such as "Mr." might be cut differently.
        known = vocabulary.find(phrase) is not None
        tokens = [phrase] if known else [t for row in self.tokenizer.sentences(phrase) for t in row]
        if len(tokens) > LONGEST_TERM:
            raise BurstlmError(
                f"{phrase[:60]!r} has {len(tokens)} tokens, and the limit is {LONGEST_TERM}. "
                "Give words or short phrases."
            )
        if self.leaders is not None:
            ids = map(vocabulary.find, tokens)
            tokens = [
                vocabulary[self.leaders[i]] if i else t for i, t in zip(ids, tokens, strict=True)
            ]
        return tokens or [phrase]

    def find(self, phrases: Iterable[str], terms: Terms) -> Indexes:
        """The terms for phrases of `order` tokens each. Those that never occur are NO_TERM."""
        order, found, missing = len(terms.levels) + 1, [], []
        for phrase in phrases:
            tokens = self.tokens_of(phrase)
            if len(tokens) != order:
                raise BurstlmError(
                    f"{phrase!r} is a {len(tokens)}-gram, but {order}-grams are being counted. "
                    f"Give --order {len(tokens)}, and only terms of that length."
                )
            found.append(terms.find(tokens))
            if found[-1] == NO_TERM:
                missing.append(repr(phrase) + self._other_case(phrase))
        if missing:
            more = f" and {len(missing) - 10:,} more" if len(missing) > 10 else ""
            notify(f"Not in the text: {', '.join(missing[:10])}{more}.")
        return np.array(found, np.int64)

    def _other_case(self, word: str) -> str:
        for other in word.lower(), word.capitalize(), word.upper():
            if other != word and self.corpus.vocabulary.find(other):
                return f" (but {other!r} is)"
        return ""


def require_several(units: Some, unit: Unit, role: str = "corpus", least: int = 2) -> Some:
    if len(units) < least:
        advice = _HOW_TO_MARK if unit == "document" else "Give more text."
        if unit == "paragraph":
            advice = "A blank line ends a paragraph."
        amount = f"only {len(units)}" if len(units) else "no"
        raise BurstlmError(
            f"The {role} has {amount} {unit}{'' if len(units) == 1 else 's'}, "
            f"and this needs at least {least} to compare. {advice}"
        )
    return units


def require_between(name: str, value: Any, low: float, high: float) -> None:
    """A whole number is wanted if `low` is one."""
    whole = isinstance(low, int)
    kinds = (int, np.integer) if whole else (int, float, np.floating)
    if not isinstance(value, kinds) or not low <= float(value) <= high:
        kind = "a whole number" if whole else "a share"
        raise BurstlmError(f"{name} is {value!r}. Give {kind} from {low:,} to {high:,}.")


def _without(reference: Corpus, corpus: Corpus) -> Corpus:
    """The documents that are not in `corpus` too: one would be its own best neighbour."""
    theirs, own = (digests(text.tokens, text.document_starts) for text in (reference, corpus))
    kept = np.flatnonzero(~np.isin(theirs, own))
    dropped = reference.document_count - len(kept)
    if not dropped:
        return reference
    if not len(kept):
        raise BurstlmError(
            "Every document of the reference is in the corpus too. Give another collection, or "
            "none: then each half of the corpus is the reference for the other."
        )
    notify(
        f"Left out of the reference, since the corpus has them too: {dropped:,} of its documents."
    )
    return reference.select(kept)


def _thinned(text: Corpus, unit: Unit, most: int) -> Corpus:
    """The units that are kept stay in their documents."""
    marks = unit_starts(text, unit)
    if len(marks) - 1 <= most:
        return text
    chosen = np.arange(most) * (len(marks) - 1) // most
    paragraphs = np.union1d(marks, text.paragraph_starts)
    kept = Corpus(text.vocabulary, text.tokens, marks, paragraphs).select(chosen)
    owners = np.searchsorted(text.document_starts, marks[chosen], "right") - 1
    firsts = np.flatnonzero(np.diff(owners, prepend=-1, append=-1))
    names = text.names and text.names.select(owners[firsts[:-1]])
    return replace(kept, document_starts=kept.document_starts[firsts], names=names)


def listed(words: Iterable[str] | str) -> list[str]:
    """Words or phrases without repeats, in the order given."""
    given = [words] if isinstance(words, str) else list(words)
    if not given or not all(isinstance(word, str) and word for word in given):
        raise BurstlmError("The list of words is empty or has an empty entry. Name some words.")
    return list(dict.fromkeys(given))
