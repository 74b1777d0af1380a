"""Church's measurements of one corpus, as tables."""

import copy
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from burstlm.base import memory, threads
from burstlm.base.arrays import Indexes
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import notify
from burstlm.burstiness import formulas, smoothing
from burstlm.burstiness.counts import Counts
from burstlm.burstiness.expansion import HISTORY_SHARES, Expansion, paired
from burstlm.burstiness.experiment import Experiment, run_experiment
from burstlm.burstiness.groups import members
from burstlm.burstiness.methods import method_one, method_two
from burstlm.burstiness.shifts import WINDOW, find_shifts
from burstlm.burstiness.slices import Slices, joined
from burstlm.burstiness.smoothing import SMOOTHINGS, Smoothing
from burstlm.burstiness.table import Table
from burstlm.burstiness.terms import NO_TERM, Terms
from burstlm.burstiness.texts import LONGEST_TERM, Texts, listed, require_between, require_several
from burstlm.burstiness.units import Unit, Units
from burstlm.burstiness.variants import cross_adaptation, forms_of
from burstlm.retrieval.weights import Weighting
from burstlm.text.corpus import Corpus
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

WHOLE_GROUP = "(all)"
_BYTES_PER_ROW = 700


class Study:
    """A corpus, read once, and everything that Church measures in one.

    Smoothing, neighbours and the experiment need other documents than those they describe. They
    take them from `reference` or, without one, from the other half of the corpus.

    `order` above 1 counts n-grams. `unit` is what is split, and `history` the share of it that
    comes before the test. `stem` names a language whose variant forms are to count as one word.
    """

    def __init__(
        self,
        corpus: Source | Corpus,
        reference: Source | Corpus | None = None,
        *,
        order: int = 1,
        unit: Unit = "document",
        history: float = 0.5,
        stem: str | None = None,
        tokens: Kind | Tokenizer = "text",
        reading: Reading = DEFAULT_READING,
    ) -> None:
        require_between("The order", order, 1, LONGEST_TERM)
        self.order, self.unit, self.history, self._reading = order, unit, _share(history), reading
        tokenizer = tokens if isinstance(tokens, Tokenizer) else Tokenizer(tokens)
        with memory.memory_limit():
            self.texts = self._read(corpus, reference, tokenizer, stem)

    @property
    def units(self) -> Units:
        return self._units(self.order)[0]

    def sample(self, units: int) -> "Study":
        """The same study of at most so many units of each collection, evenly spread."""
        require_between("The sample", units, 2, 2**31)
        smaller = copy.copy(self)
        smaller.texts = self.texts.sampled(self.unit, units)
        return smaller

    def words(
        self,
        words: Iterable[str] | None = None,
        *,
        smoothing: Smoothing = "enhanced",
        repeats: int = 3,
        min_df: int = 0,
    ) -> Table:
        """Methods 1 and 2 for these words and phrases, or for every term, best keywords first.

        Terms in fewer than `min_df` documents get no row, but still count in the smoothing.
        """
        require_between("The least df", min_df, 0, 2**31)
        require_between("The number of repeats", repeats, 2, 20)
        if words is None:
            return self._words(None, self.order, smoothing, repeats, max(min_df, 1))
        names = np.array(listed(words), object)
        orders = np.array([len(self.texts.tokens_of(name)) for name in names])
        tables = [
            self._words(names[orders == order].tolist(), order, smoothing, repeats)
            for order in np.unique(orders).tolist()
        ]
        table = Table.stacked(tables).take(np.argsort(np.argsort(orders, kind="stable")))
        return table.take(table["df1"] >= min_df)

    def groups(self, groups: PathLike | Iterable[PathLike] | Mapping[str, Iterable[str]]) -> Table:
        """Method 1 for each member of each group, and for the sum of their tables.

        A group is the name of a built-in one, a file of words, or an entry of a dict of lists.
        """
        given: Any = [groups] if isinstance(groups, str | os.PathLike) else groups
        named = given if isinstance(given, Mapping) else {str(group): group for group in given}
        tables = []
        for name in listed(named):
            words = members(named[name], self.texts.corpus.vocabulary, self._reading.encoding)
            table = self.words(words)
            # With case folded or stems merged, two members can be one term.
            rows = list({tuple(self.texts.tokens_of(w)): n for n, w in enumerate(words)}.values())
            a, b, c, d = (np.append(table[cell], table[cell][rows].sum()) for cell in "abcd")
            cells = formulas.contingency(a, b, c, d)
            tables.append(Table.of(group=name, word=[*words, WHOLE_GROUP], **cells))
        return Table.stacked(tables)

    def variants(self, forms: Iterable[str], language: str = "english") -> Table:
        """How each form in the history foretells each in the test. One form finds the rest."""
        names = listed(forms)
        if len(names) == 1 and self.order == 1:
            names = forms_of(names[0], self.texts.corpus.vocabulary, language)
        require_between("The number of forms", len(names), 1, 100)
        return cross_adaptation(self.units, self.history, self._find(names), names)

    def bins(self, method: Smoothing = "enhanced") -> Table:
        """The smoothed table of each bin, as in the talk."""
        if _checked(method) == "good-turing":
            return smoothing.good_turing_bins(self.units.count(self.history))
        _, pairs = self._counts(self.order, self.history, 2)
        return smoothing.exact_bins(*pairs[0], enhanced=method == "enhanced")

    def by_frequency(self, history: float | None = None) -> Table:
        """As `bins`, with a bin for each doubling of df, a third instance, and the Poisson."""
        share = self.history if history is None else _share(history)
        _, ((binned, held_out), *_) = self._counts(self.order, share, 3)
        table = smoothing.held_out_bins(binned, held_out, smoothing.frequency_bins(binned.df(1), 1))
        once, twice = formulas.poisson_tails(table["count"] / binned.documents, 2)
        return Table.of(**table, poisson2=formulas.ratio(twice, once))

    def history_shares(self, words: Iterable[str] | None = None) -> Table:
        """Method 1 as the history grows from 5% to 95%: for these words, or by frequency."""
        names = None if words is None else listed(words)
        terms = self._find(names or [])
        tables = []
        for share in HISTORY_SHARES:
            if names is None:
                table = self.by_frequency(share).select("df1", "words", *formulas.RATES)
            else:
                counts = self.units.count(share).take(terms)
                table = Table.of(word=names, **method_one(counts))
            tables.append(Table.of(history=share, **table))
        return Table.stacked(tables)

    def occurrences(self, word: str) -> Indexes:
        """How often each unit holds a word."""
        return self.units.occurrences(int(self._find([word])[0]))

    def neighbours(self, k: int = 10, retrieval: Weighting = "tfidf") -> Expansion:
        """Each history expanded with the words of its k nearest documents. Ask it for tables."""
        require_between("k", k, 1, 1000)
        text, reference = self._units(self.order)
        return Expansion(paired(text, reference), self.history, k, retrieval, self._find)

    def experiment(self, k: int = 10, retrieval: Weighting = "tfidf") -> Experiment:
        """Train on the reference and score the corpus, or else train on one half of it."""
        require_between("k", k, 1, 1000)
        text, training = self.texts.units(self.unit, self.order)
        if training is None:
            training, text = require_several(text, self.unit, least=3).strangers()
        require_several(training, self.unit, "training collection")
        name = self.texts.corpus.document_name
        return run_experiment(training, text, name, self.history, k, retrieval)

    def topic_shifts(self, window: int = WINDOW) -> Table:
        """How well the `window` words before each sentence predict those after it."""
        require_between("The window", window, 4, 10_000)
        text, reference = self.texts.units("document", self.order)
        if reference is not None and not len(reference):
            raise BurstlmError("The reference has no words. Check its path and its format.")
        sentences, _ = self.texts.units("sentence", self.order)
        return find_shifts(sentences, self.texts.corpus.document_name, reference or text, window)

    def _read(
        self,
        corpus: Source | Corpus,
        reference: Source | Corpus | None,
        tokenizer: Tokenizer,
        stem: str | None,
    ) -> Texts:
        texts = Texts.read(corpus, reference, tokenizer, self._reading)
        text = texts.corpus
        if self.unit == "paragraph" and len(text.paragraph_starts) == len(text.document_starts):
            notify("No document has a blank line in it, so each counts as one paragraph.")
        return texts.stemmed(stem) if stem else texts

    def _units(self, order: int) -> tuple[Units, Units | None]:
        text, reference = self.texts.units(self.unit, order)
        require_several(text, self.unit)
        if reference is not None:
            require_several(reference, self.unit, "reference")
        return text, reference

    def _find(
        self,
        names: Iterable[str],
    ) -> Indexes:
        return self.texts.find(names, self.texts.terms(self.unit, self.order))

    def _counts(
        self, order: int, history: float, repeats: int
    ) -> tuple[Counts, list[tuple[Counts, Counts]]]:
        """The corpus's counts, and pairs of counts to bin by and counts of other documents."""
        return _with_pairs(*self._units(order), history, repeats)

    def _slices(self, order: int) -> Slices | None:
        return Slices.if_needed(self.texts, self.unit, order)

    def _fitted(
        self, names: list[str] | None, order: int, method: Smoothing, repeats: int, min_df: int
    ) -> tuple[smoothing.HeldOut | smoothing.GoodTuring, Terms, Counts]:
        """A smoother that has seen every term, and the counts of at least those that are wanted."""
        slices = self._slices(order)
        if slices is None:
            counts, pairs = self._counts(order, self.history, repeats)
            return (
                smoothing.fit(method, [(counts, pairs)]),
                self.texts.terms(self.unit, order),
                counts,
            )
        self._units(1)  # Refuses too few.
        phrases, kept = [self.texts.tokens_of(name) for name in names or []], []

        def counted(units: list[Units]) -> tuple[Counts, list[tuple[Counts, Counts]]]:
            counts, pairs = _with_pairs(units[0], (*units, None)[1], self.history, repeats)
            terms, wanted = units[0].terms, np.flatnonzero(counts.df(1) >= min_df)
            if names is not None:
                wanted = np.setdiff1d(list(map(terms.find, phrases)), NO_TERM)
            kept.append((terms.rows(wanted), counts.take(wanted)))
            _require_room(sum(len(rows) for rows, _ in kept))
            return counts, pairs

        smoother = smoothing.fit(method, map(counted, slices))
        return smoother, *joined(self.texts.corpus.vocabulary, kept)

    def _words(
        self, names: list[str] | None, order: int, method: Smoothing, repeats: int, min_df: int = 1
    ) -> Table:
        with memory.limit_of(self.texts.corpus.tokens):
            smoother, known, counts = self._fitted(names, order, _checked(method), repeats, min_df)
            wanted = np.flatnonzero(counts.df(1) >= min_df)
            terms = wanted if names is None else self.texts.find(names, known)
            _require_room(len(terms))
        smoothed = smoothing.smoothed_rates(smoother, counts.take(terms))
        keyword = np.where(
            counts.df(1)[terms] > 0, smoothed["positive"] - smoothed["prior"], np.nan
        )
        # Sorting now, before there are thirty columns to copy, halves the memory.
        rows = np.argsort(-keyword, kind="stable") if names is None else np.arange(len(terms))
        counts = counts.take(terms[rows])
        one, two = threads.stream(lambda method: method(counts), [method_one, method_two])
        return Table.of(
            word=names or known.spell(terms[rows]),
            **one,
            **two,
            **{f"smoothed_{name}": rate[rows] for name, rate in smoothed.items()},
            keyword=keyword[rows],
        )


def adaptation(
    corpus: Source | Corpus,
    words: Iterable[str] | None = None,
    *,
    smoothing: Smoothing = "enhanced",
    repeats: int = 3,
    min_df: int = 0,
    **settings: Any,
) -> Table:
    """Church's table for these words and phrases, or for every word.

    `settings` are `Study`'s, and `memory`, `temp_dir`, `scheduler` and `shared_dir` as in `train`.
    """
    from burstlm.burstiness.scattered import opened_study

    with opened_study(corpus, **settings) as study:
        return study.words(words, smoothing=smoothing, repeats=repeats, min_df=min_df)


def compare_corpora(
    corpora: Mapping[str, Source | Corpus], words: Iterable[str] | None = None, **settings: Any
) -> Table:
    """`adaptation` of each named corpus, in one table."""
    names = None if words is None else listed(words)
    if not corpora:
        raise BurstlmError("There are no corpora to compare. Give a dict from names to corpora.")
    return Table.labelled(
        "corpus", {name: adaptation(text, names, **settings) for name, text in corpora.items()}
    )


def _with_pairs(
    text: Units, reference: Units | None, history: float, repeats: int
) -> tuple[Counts, list[tuple[Counts, Counts]]]:
    if reference is not None:
        counts = text.count(history, repeats)
        return counts, [(counts, reference.count(history, repeats))]
    first, second = threads.stream(lambda half: half.count(history, repeats), text.halves())
    return first + second, [(first, second), (second, first)]


def _require_room(rows: int) -> None:
    memory.require(
        rows * _BYTES_PER_ROW, "The table", "Ask for fewer rows with --min-df or --words"
    )


def _share(history: float) -> float:
    require_between("The history", history, 0.05, 0.95)
    return float(history)


def _checked(method: Smoothing) -> Smoothing:
    if method not in SMOOTHINGS:
        raise BurstlmError(
            f"There is no smoothing {method!r}. Use one of: {', '.join(SMOOTHINGS)}."
        )
    return method
