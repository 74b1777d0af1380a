"""What the report shows of a study, each part measured once."""

from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Indexes
from burstlm.base.errors import BurstlmError
from burstlm.burstiness.experiment import Experiment
from burstlm.burstiness.study import Study
from burstlm.burstiness.table import Table
from burstlm.burstiness.texts import listed

MOST_UNITS_SEARCHED = 6000
"""Finding every history's neighbours takes time in the square of their number."""

_WORDS_DRAWN = 6


@dataclass(frozen=True)
class Findings:
    study: Study
    words: Table
    featured: Table
    occurrences: dict[str, Indexes]
    by_frequency: Table
    shares: Table
    bins: Table
    searched: int
    """How many units the rest is measured on."""
    neighbourhoods: Table
    sizes: Table
    holders: Table
    methods: Table
    experiment: Experiment | None
    """None if the corpus is too small for one."""

    @classmethod
    def of(cls, study: Study, featured: list[str] | None = None) -> "Findings":
        words = study.words()
        chosen = _contrast(words) if featured is None else study.words(listed(featured))
        drawn = chosen["word"][chosen["df1"] > 0][:_WORDS_DRAWN]
        sample = study.sample(MOST_UNITS_SEARCHED)
        neighbours = sample.neighbours()
        try:
            experiment = sample.experiment()
        except BurstlmError:
            experiment = None
        return cls(
            study,
            words,
            chosen,
            {word: study.occurrences(word) for word in drawn},
            study.by_frequency(),
            study.history_shares(),
            study.bins(),
            len(sample.units),
            neighbours.by_frequency(),
            neighbours.by_k(),
            neighbours.by_holders(),
            neighbours.by_method(),
            experiment,
        )


def _contrast(words: Table) -> Table:
    """The best keyword with a letter in it, and the least bursty word that is about as frequent."""
    if not words.height:
        raise BurstlmError("No sentence is long enough to hold an n-gram. Use a lower --order.")
    first = next((row for row, word in enumerate(words["word"]) if any(map(str.isalpha, word))), 0)
    best = words["count"][first]
    alike = np.flatnonzero((words["count"] >= best / 1.25) & (words["count"] <= best * 1.25))
    return words.take(np.unique([first, alike[-1]]))
