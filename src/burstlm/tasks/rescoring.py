"""Choosing from n-best lists by: score + model weight * log10 P(text) + word weight * words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Floats, Indexes, starts_of
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import notify, progress
from burstlm.model import Model
from burstlm.tasks.nbest import Lists, NBest, References, read_lists
from burstlm.tasks.transcript import Transcript
from burstlm.tasks.word_errors import reference_words, word_errors
from burstlm.text.markers import UNKNOWN


class Weights(NamedTuple):
    model: float = 1.0
    word: float = 0.0


class ErrorRates(NamedTuple):
    before: float
    """Of the hypotheses with the best scores of their own."""
    after: float
    oracle: float
    """The least that any choice from these lists could give."""
    words: int


@dataclass(frozen=True)
class Rescored:
    texts: list[str]
    ids: list[str | int | None]
    weights: Weights
    errors: ErrorRates | None
    """If every list has a reference."""


def rescore(
    model: Model,
    lists: Lists,
    *,
    dev: Lists | None = None,
    weights: Sequence[float] | None = None,
    references: References | None = None,
    dev_references: References | None = None,
    static: bool = False,
    acoustic_scale: float = 0.1,
) -> Rescored:
    """The best hypothesis of each list, with `weights` as given or as tuned on `dev`.

    `acoustic_scale` weighs Kaldi's acoustic costs against its language costs.
    """
    if not 0 < acoustic_scale < math.inf:
        raise BurstlmError(f"The acoustic scale is {acoustic_scale}. Give a number above 0.")
    if dev is not None and weights is not None:
        raise BurstlmError("Give weights, or dev lists to tune them on, but not both.")
    if dev is None and dev_references is not None:
        raise BurstlmError("There are dev references but no dev lists. Give those too.")
    if weights is not None and (len(weights) != 2 or not all(map(math.isfinite, weights))):
        raise BurstlmError("Give two weights: the model's, and what each word adds.")
    read, transcript = read_lists(lists, references, acoustic_scale), Transcript(model, static)
    chosen = Weights() if weights is None else Weights(*weights)
    if dev is not None:
        tuning = read_lists(dev, dev_references, acoustic_scale)
        if any(each.reference is None for each in tuning):
            raise BurstlmError("Tuning needs a reference for every dev list. Add them.")
        chosen = _Table(tuning, transcript).tuned()
    elif weights is None:
        notify("With no dev lists or weights, the model's log10 score is simply added.")
    table, rates = _Table(read, transcript), None
    best = table.best(chosen)
    if all(each.reference is not None for each in read):
        errors, words = table.errors(), reference_words([each.reference or "" for each in read])
        oracle = np.minimum.reduceat(errors, table.starts)
        counts = errors[table.best(Weights(0, 0))], errors[best], oracle
        before, after, least = (int(count.sum()) / words for count in counts)
        rates = ErrorRates(before, after, least, words)
    elif any(each.reference is not None for each in read):
        notify("Some lists have no reference, so no error rate is given.")
    texts = [table.texts[place] for place in best.tolist()]
    return Rescored(texts, [each.id for each in read], chosen, rates)


class _Table:
    """Every hypothesis, list after list, with its three features."""

    def __init__(self, lists: list[NBest], transcript: Transcript) -> None:
        self._lists, self._sizes = lists, np.array([len(each.hypotheses) for each in lists])
        self.starts = starts_of(self._sizes)[:-1]
        self.texts = [one.text for each in lists for one in each.hypotheses]
        self._own = np.array([one.score for each in lists for one in each.hypotheses])
        self._words = np.array([len(text.split()) for text in self.texts])
        logs, unknown = [], 0
        with progress("Scoring", len(lists)) as advance:
            for place, each in enumerate(lists):
                if not place or each.document != lists[place - 1].document:
                    transcript.restart()
                options = [transcript.option(one.text, ends=True) for one in each.hypotheses]
                logs.append(transcript.decoder.scores(options))
                unknown += options[0].tokens.count(UNKNOWN)
                # The first system's choice is the history, so no score depends on the weights.
                transcript.accept(max(each.hypotheses, key=lambda one: one.score).text)
                advance(1)
        self._model = np.concatenate(logs)
        if 2 * unknown > self._words[self.starts].sum():
            notify("The model lacks most of these words. Check their case, or try --lowercase.")

    def errors(self) -> Indexes:
        pairs = (
            (each.reference or "", one.text) for each in self._lists for one in each.hypotheses
        )
        return np.array([word_errors(*pair) for pair in pairs])

    def best(self, weights: Weights) -> Indexes:
        """Each list's best hypothesis. Of equals, the first."""
        totals = self._own + weights.model * self._model + weights.word * self._words
        tops = np.repeat(np.maximum.reduceat(totals, self.starts), self._sizes)
        winners = np.flatnonzero(totals == tops)
        return winners[winners.searchsorted(self.starts)]

    def _spread(self, scores: Floats) -> float:
        """From a list's best to its worst, on average."""
        best, worst = (each.reduceat(scores, self.starts) for each in (np.maximum, np.minimum))
        return float((best - worst).mean())

    def tuned(self) -> Weights:
        """A grid around the ratio of the two scores' spreads, so their units do not matter.

        Errors are a rough function of the weights, so each point is judged with its neighbours.
        """
        own, model = self._spread(self._own), self._spread(self._model)
        scale, errors = own / model if own and model else 1.0, self.errors()
        grid = [
            [Weights(weight, weight * bonus) for bonus in np.linspace(-4, 6, 21).tolist()]
            for weight in (scale * np.geomspace(0.01, 100, 33)).tolist()
        ]
        counts = np.array([[errors[self.best(point)].sum() for point in row] for row in grid])
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(counts, 1, "edge"), (3, 3))
        row, column = divmod(int((counts + windows.mean(axis=(2, 3))).argmin()), counts.shape[1])
        helps = counts[row, column] < errors[self.best(Weights(0, 0))].sum()
        return grid[row][column] if helps else Weights(0.0, 0.0)
