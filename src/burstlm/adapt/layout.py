"""Which components a model has. A model file holds its own layout, so these can change freely.

A view turns each word into a symbol: the word itself, or its class in one clustering. A pattern
such as "a _ w > b" predicts the next token's symbol in view b from the last token as a word and
the third last in view a.
"""

from dataclasses import dataclass, field

import numpy as np

from burstlm.base.arrays import Ids

WORD, SKIP = 0, -1
LONGEST_CONTEXT = 8

# The columns of a pattern's row. The context's views follow, the last token's first.
OUTPUT, COUNTED_BY, LENGTH, CONTEXT = range(4)
BY_TOKEN, BY_CHUNK = -1, -2

# A source describes each of its components by a row of clues. The first is its starting weight,
# which is zero if it has nothing to predict, and the others are the gate's inputs.
PRIOR, CLUES = 0, 5


@dataclass(frozen=True)
class Clustering:
    classes: int
    before: float = 1
    after: float = 1
    """How much the tokens on each side of a word count in choosing its class."""
    distance: int = 1


@dataclass(frozen=True)
class Layout:
    clusterings: dict[str, Clustering] = field(default_factory=dict)
    """The views besides w, the word, and v, which joins a word's variants. Components
    predict the classes of the first four, or of none. The others serve as contexts."""
    tables: tuple[str, ...] = ()
    """Patterns counted in the corpus. "(a) w > w" counts the different symbols of view a that
    come before, as Kneser-Ney does, and "(*) w > w" counts different chunks."""
    caches: tuple[str, ...] = ()
    """Patterns counted in the document so far."""
    bags: tuple[tuple[str, float, float, bool], ...] = ()
    """Caches with no context: the view, s and e of the decay (1 + distance / s) ** -e, and
    whether rare and bursty words weigh more."""
    witnesses: tuple[str, ...] = ()
    """Patterns counted in the corpus that are not components. They predict classes, and the boost
    multiplies their evidence in, which suits a distant context better than adding it does."""
    embedded: tuple[tuple[int, str], ...] = ()
    """The symbols, by distance and view, for which the gate learns vectors."""
    likely: tuple[float, float] = (4e-4, 1e-4)
    """The probability above which a word is a candidate for the boost's network, and the same for
    a word of the history. The time per token grows with the number of candidates."""
    chunk_size: int = 256
    gate_widths: tuple[int, ...] = (128, 64)
    boost_widths: tuple[int, ...] = (28, 12)

    def view(self, name: str) -> int:
        return ["_", "w", "v", *self.clusterings].index(name) + SKIP

    def rows(self, patterns: tuple[str, ...]) -> Ids:
        rows = np.full((len(patterns), CONTEXT + LONGEST_CONTEXT), SKIP, np.int32)
        for row, pattern in zip(rows, patterns, strict=True):
            *context, _, output = pattern.split()
            if context and context[0].startswith("("):
                name = context.pop(0).strip("()")
                row[COUNTED_BY] = BY_CHUNK if name == "*" else self.view(name)
            row[OUTPUT], row[LENGTH] = self.view(output), len(context)
            row[CONTEXT : CONTEXT + len(context)] = [self.view(name) for name in context[::-1]]
        return rows


_WORD_CACHES = ("w > w", "w w > w", "w w w > w", "w w w w w > w", "w _ > w", "w w _ > w")
_BURSTY_WORDS, _RECENT_WORDS = ("w", 40, 1.0, True), ("w", 20, 1.5, False)
_VARIANTS = ("v", 40, 1.0, True)

WITHOUT_CORPUS = Layout(
    caches=_WORD_CACHES,
    bags=(_BURSTY_WORDS, _RECENT_WORDS, ("w", 400, 1.0, False), _VARIANTS),
    likely=(1e-4, 0),
    gate_widths=(64, 32),
    boost_widths=(32,),
)

WITH_CORPUS = Layout(
    clusterings={
        "b": Clustering(128),
        "c": Clustering(300),
        "d": Clustering(800),
        "e": Clustering(200, after=0),
        "a": Clustering(48),
        "f": Clustering(200, before=0),
        "g": Clustering(100, distance=2),
    },
    tables=(
        *("(a) a a a > b", "a a a a > b", "(b) b b > b", "(b) b b b > b", "g b > b"),
        *("(c) c > c", "(c) c c > c", "c c c > c", "c _ c > c", "(d) d > d", "d d > d"),
        *("(f) f > e", "(f) f f > e", "f f f > e"),
        *("(w) w > b", "(w) w > e", "w w > b", "a w > c", "w a > c", "(*) v > v"),
        *("(w) w _ > w", "w w _ > w", "w _ w > w"),
        *("(w) d > w", "(*) f f > w", "(*) c c > w", "(*) b w > w", "(*) w b > w"),
    ),
    caches=(*_WORD_CACHES, "a > w", "f > w", "b b > w", "v > v", "d > d", "w > b"),
    bags=(_BURSTY_WORDS, _RECENT_WORDS, _VARIANTS),
    witnesses=("(*) w > d", "(*) w _ > d", "g g _ > g", "(*) d _ _ > c", "(*) d _ _ _ > b"),
    embedded=((1, "c"), (1, "a"), (1, "f"), (2, "b"), (3, "a"), (4, "a")),
)
