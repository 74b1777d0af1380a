"""The words that maximise P(what was observed | words) * P(words | document) ** weight.

A beam search. Paths that end in the same n-gram context are merged, so with a static model and no
limit on the beam it is Viterbi's exact algorithm. Where there is a document and a model that
adapts, the plain n-gram proposes each step's continuations and the adaptive model scores them.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, chain, groupby, zip_longest
from operator import attrgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from burstlm.base.arrays import Floats, Ids, Indexes
from burstlm.base.kernel import kernel
from burstlm.base.table import Address
from burstlm.model import Model
from burstlm.ngram.arpa.numbers import LOG_ZERO
from burstlm.ngram.scoring import score_range
from burstlm.text.markers import END, UNKNOWN

_LEAST = 10.0**LOG_ZERO  # So that paths through an impossible word can still be ranked.
_span_of = attrgetter("span")


class Option(NamedTuple):
    """One reading of a part of what was observed."""

    text: str
    tokens: tuple[int, ...]
    """Any number. Ids past the vocabulary are the document's new words."""
    channel: float = 0.0
    """log10 P(observed | text)."""
    extras: tuple[float, ...] = ()
    """Added to each token's probability. For UNKNOWN, it takes the place of the model's."""
    span: int = 1
    """How many positions of the lattice it covers."""


Lattice = Sequence[Sequence[Option]]
"""The options that start at each position."""


class Beam(NamedTuple):
    width: int
    margin: float
    """Paths that are this far behind the best, in log10, are dropped."""


class Path(NamedTuple):
    score: float
    options: tuple[Option, ...]


_Packed: TypeAlias = tuple[Indexes, Ids, Floats, Floats]
"""Where each option's tokens start; the tokens; their extras; and each option's channel."""
_Context: TypeAlias = tuple[int, ...]
_Chosen: TypeAlias = "tuple[Option, _Chosen] | None"
"""The latest option, linked to those before it."""


class _Partial(NamedTuple):
    score: float
    tokens: tuple[int, ...]
    """All of its tokens, if the adaptive model needs them."""
    chosen: _Chosen


class Decoder:
    """Follows one document. For one thread at a time."""

    def __init__(self, model: Model, static: bool = False) -> None:
        self._trie = model.parts.trie  # Its address lasts only as long as it does.
        self._ngram = self._trie.address, len(model.parts.vocabulary)
        adaptive = None if static else model.adaptive
        self._reader = adaptive.reader() if adaptive else None
        self._width = max(model.order - 1, 1)
        self.follow(np.empty(0, np.int32))

    def follow(self, document: Ids) -> None:
        """Make these tokens, with END after each sentence, the text before what is decoded."""
        self._context = (*[END] * self._width, *document[-self._width :].tolist())[-self._width :]
        self._length = len(document)
        self._held: tuple[int, ...] = ()
        if self._reader is not None:
            self._reader.read(document)

    def accept(self, tokens: Sequence[int]) -> None:
        """Add to the document."""
        self._context = (*self._context, *tokens)[-self._width :]
        self._hold(tuple(tokens))
        self._length, self._held = self._length + len(tokens), ()

    def scores(self, options: Sequence[Option]) -> Floats:
        """log10 P(tokens | document) for each option, with its channel."""
        if not self._adapts():
            path, packed = np.array([(*self._context, 0.0)]), _packed(options)
            pairs = _continuations(*self._ngram, packed, 0, len(options), path, 1.0, math.inf)
            return np.array([-loss for loss, _, _ in pairs])
        scores = np.empty(len(options))
        logs: list[float] = []
        previous: list[tuple[int, float]] = []
        # In this order, the work on a shared start is done once.
        for place in sorted(range(len(options)), key=lambda place: options[place].tokens):
            option = options[place]
            steps = [*zip_longest(option.tokens, option.extras, fillvalue=0)]
            shared = _shared_length(previous, steps)
            logs[shared:], previous = self._adapted((), option, shared), steps
            scores[place] = option.channel + sum(logs)
        return scores

    def best(self, lattice: Lattice, beam: Beam, weight: float = 1.0) -> Path:
        """The best path. Its score is of use only beside those of its rivals."""
        steps = [sorted(step, key=_span_of) for step in lattice]
        options, adapts = [*chain.from_iterable(steps)], self._adapts()
        packed, past = _packed(options), 0
        arrivals: list[dict[_Context, _Partial]] = [{} for _ in range(len(steps) + 1)]
        arrivals[0][self._context] = _Partial(0.0, (), None)
        for position, step in enumerate(steps):
            here, arrivals[position] = _pruned(arrivals[position], beam), {}
            rows = np.array([(*context, path.score) for context, path in here])
            # Only options that cover the same positions can be compared, and so pruned.
            for span, rivals in groupby(step, _span_of):
                first, past, there = past, past + len([*rivals]), arrivals[position + span]
                if not here:
                    continue
                pairs = _continuations(*self._ngram, packed, first, past, rows, weight, beam.margin)
                for row, column, context, score in self._distinct(pairs, here, options, beam.width):
                    path, option = here[row][1], options[column]
                    if adapts:
                        adapted = sum(self._adapted(path.tokens, option))
                        score = path.score + option.channel + weight * adapted
                    if context not in there or score > there[context].score:
                        tokens = path.tokens + option.tokens if adapts else ()
                        there[context] = _Partial(score, tokens, (option, path.chosen))
        best = max(arrivals[-1].values(), key=lambda path: path.score)
        return Path(best.score, _unlinked(best.chosen))

    def _distinct(
        self,
        pairs: list[tuple[float, int, int]],
        paths: list[tuple[_Context, _Partial]],
        options: list[Option],
        most: int,
    ) -> list[tuple[int, int, _Context, float]]:
        """The best way to each of the best few new contexts, with each path's ways together."""
        found: dict[_Context, tuple[int, int, _Context, float]] = {}
        for loss, row, column in sorted(pairs):
            context = (paths[row][0] + options[column].tokens)[-self._width :]
            found.setdefault(context, (row, column, context, -loss))
            if len(found) == 2 * most:
                break
        return sorted(found.values())

    def _adapts(self) -> bool:
        return self._reader is not None and self._length > 0

    def _adapted(self, before: tuple[int, ...], option: Option, start: int = 0) -> list[float]:
        """The log10 probability of each of an option's tokens, from `start` on."""
        assert self._reader is not None
        logs = []
        for place, token in enumerate(option.tokens[start:], start):
            probability = option.extras[place] if option.extras else 0.0
            if token != UNKNOWN or not probability:
                self._hold(before + option.tokens[:place])
                probability += self._reader.probability(token, boost=False)
            logs.append(math.log10(max(probability, _LEAST)))
        return logs

    def _hold(self, tokens: tuple[int, ...]) -> None:
        """Have the reader hold the document and these tokens, changing as few as possible."""
        if self._reader is not None and tokens != self._held:
            shared = _shared_length(tokens, self._held)
            self._reader.rewind(self._length + shared)
            self._reader.extend(tokens[shared:])
            self._held = tokens


def _shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    length = min(len(one), len(other))
    while one[:length] != other[:length]:
        length -= 1
    return length


def _pruned(paths: dict[_Context, _Partial], beam: Beam) -> list[tuple[_Context, _Partial]]:
    if len(paths) < 2:
        return [*paths.items()]
    ranked = sorted(paths.items(), key=lambda entry: -entry[1].score)[: beam.width]
    least = ranked[0][1].score - beam.margin
    return [entry for entry in ranked if entry[1].score >= least]


def _unlinked(chosen: _Chosen) -> tuple[Option, ...]:
    options = []
    while chosen:
        option, chosen = chosen
        options.append(option)
    return tuple(reversed(options))


def _packed(options: Sequence[Option]) -> _Packed:
    starts = np.array([0, *accumulate([len(option.tokens) for option in options])], np.int64)
    tokens = chain.from_iterable([option.tokens for option in options])
    extras = chain.from_iterable([each.extras or (0.0,) * len(each.tokens) for each in options])
    channels = np.array([option.channel for option in options], np.float64)
    return starts, np.fromiter(tokens, np.int32), np.fromiter(extras, np.float64), channels


@kernel
def _continuations(
    trie: Address,
    vocabulary_size: int,
    options: _Packed,
    first: int,
    past: int,
    paths: Floats,
    weight: float,
    margin: float,
) -> list[tuple[float, int, int]]:
    """(-score, path, option) by the plain n-gram, for the pairs within a margin of the best.

    A row of `paths` is a context and then a score. The options are those from `first` to `past`.
    """
    (starts, tokens, extras, channels), width = options, paths.shape[1] - 1
    size = width * (past - first) + starts[past] - starts[first]
    text, logs = np.empty(size, np.int32), np.empty(size, np.float32)
    lengths, totals = np.empty(size, np.uint8), np.empty((len(paths), past - first))
    best = -np.inf
    for row in range(len(paths)):
        place = 0
        for option in range(first, past):
            for entry in range(starts[option] - width, starts[option + 1]):
                back = entry - starts[option]
                token = int(paths[row, width + back]) if back < 0 else tokens[entry]
                text[place] = token if token < vocabulary_size else UNKNOWN
                place += 1
        score_range(trie, text, logs, lengths, np.int64(0).item(), size)
        place = 0
        for option in range(first, past):
            total, place = 0.0, place + width
            for entry in range(starts[option], starts[option + 1]):
                replaced = text[place] == UNKNOWN and extras[entry] > 0
                own = 0.0 if replaced else 10.0 ** np.float64(logs[place])
                total += math.log10(max(own + extras[entry], _LEAST))
                place += 1
            totals[row, option - first] = paths[row, width] + channels[option] + weight * total
            best = max(best, totals[row, option - first])
    return [
        (-totals[row, option - first], row, option)
        for row in range(len(paths))
        for option in range(first, past)
        if totals[row, option - first] >= best - margin
    ]
