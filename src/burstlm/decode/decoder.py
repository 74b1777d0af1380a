"""The words that maximise P(what was observed | words) * P(words | document) ** weight.

A beam search. Paths that end in the same n-gram context are merged, so with a static model and no
limit on the beam it is Viterbi's exact algorithm. Where there is a document and a model that
adapts, the plain n-gram proposes each step's continuations and the adaptive model scores them.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from burstlm.base.arrays import Floats, Ids
from burstlm.model import Model
from burstlm.ngram.arpa.numbers import LOG_ZERO
from burstlm.ngram.scoring import score_range
from burstlm.text.markers import END, UNKNOWN

_LEAST = 10.0**LOG_ZERO  # So that paths through an impossible word can still be ranked.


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
    tokens: tuple[int, ...]
    options: tuple[Option, ...]


class Decoder:
    """Follows one document. For one thread at a time."""

    def __init__(self, model: Model, static: bool = False) -> None:
        self._trie, self._size = model.parts.trie, len(model.parts.vocabulary)
        adaptive = None if static else model.adaptive
        self._reader = adaptive.reader() if adaptive else None
        self._width = max(model.order - 1, 1)
        self.follow(np.empty(0, np.int32))

    def follow(self, document: Ids) -> None:
        """Make these tokens, with END after each sentence, the text before what is decoded."""
        self._context = (*[END] * self._width, *document[-self._width :].tolist())[-self._width :]
        self._length, self._held = len(document), tuple[int, ...]()
        if self._reader is not None:
            self._reader.read(document)

    def accept(self, tokens: Sequence[int]) -> None:
        """Add to the document."""
        self._context = (*self._context, *tokens)[-self._width :]
        self._hold(tuple(tokens))
        self._length, self._held = self._length + len(tokens), ()

    def scores(self, options: Sequence[Option]) -> Floats:
        """log10 P(tokens | document) for each option."""
        if not self._adapts():
            return self._plain([self._context], options)[0]
        scores = np.empty(len(options))
        # In this order, the work on a shared start is done once.
        for place in sorted(range(len(options)), key=lambda place: options[place].tokens):
            scores[place] = self._adapted((), options[place])
        return scores

    def best(self, lattice: Lattice, beam: Beam, weight: float = 1.0) -> Path:
        """The best path. Its score is of use only beside those of its rivals."""
        arrivals: list[dict[tuple[int, ...], Path]] = [{} for _ in range(len(lattice) + 1)]
        arrivals[0][self._context] = Path(0.0, (), ())
        for position, options in enumerate(lattice):
            here, arrivals[position] = arrivals[position], {}
            least = max((path.score for path in here.values()), default=0) - beam.margin
            ranked = sorted(here.items(), key=lambda entry: -entry[1].score)[: beam.width]
            paths = {context: path for context, path in ranked if path.score >= least}
            for span in {option.span for option in options} if paths else ():
                there = arrivals[position + span]
                onward = [option for option in options if option.span == span]
                for context, path in self._extend(paths, onward, beam, weight):
                    if context not in there or path.score > there[context].score:
                        there[context] = path
        return max(arrivals[-1].values(), key=lambda path: path.score)

    def _extend(
        self, paths: dict[tuple[int, ...], Path], options: list[Option], beam: Beam, weight: float
    ) -> Iterator[tuple[tuple[int, ...], Path]]:
        contexts, before = list(paths), list(paths.values())
        totals = weight * self._plain(contexts, options)
        totals += np.add.outer([path.score for path in before], [each.channel for each in options])
        totals = totals.ravel()
        kept = np.argsort(-totals, kind="stable")[: 2 * beam.width]
        kept = kept[totals[kept] >= totals[kept[0]] - beam.margin]
        adapts = self._adapts()
        for pair in sorted(kept.tolist()):
            row, column = divmod(pair, len(options))
            path, option, score = before[row], options[column], totals.item(pair)
            if adapts:
                score = path.score + option.channel + weight * self._adapted(path.tokens, option)
            context = (contexts[row] + option.tokens)[-self._width :]
            yield context, Path(score, path.tokens + option.tokens, (*path.options, option))

    def _adapts(self) -> bool:
        return self._reader is not None and self._length > 0

    def _plain(self, contexts: Sequence[tuple[int, ...]], options: Sequence[Option]) -> Floats:
        """The n-gram's log10 probability for each option (a column) after each context (a row)."""
        sizes = [len(option.tokens) for option in options]
        longest, width = max(sizes), self._width
        words, zeros = (END,) * longest, (0.0,) * longest
        table = np.empty((len(contexts), len(options), width + longest), np.int32)
        table[:, :, :width] = np.array(contexts)[:, None]
        table[:, :, width:] = [(option.tokens + words)[:longest] for option in options]
        table[table >= self._size] = UNKNOWN
        logs, lengths = np.empty(table.size, np.float32), np.empty(table.size, np.uint8)
        score_range(self._trie.address, table.ravel(), logs, lengths, 0, table.size)
        extras = np.array([(option.extras + zeros)[:longest] for option in options])
        own = 10.0 ** logs.reshape(table.shape)[:, :, width:].astype(np.float64)
        own *= (table[0, :, width:] != UNKNOWN) | (extras == 0)
        used = np.arange(longest) < np.array(sizes)[:, None]
        return (np.log10(np.maximum(own + extras, _LEAST)) * used).sum(axis=2)

    def _adapted(self, before: tuple[int, ...], option: Option) -> float:
        assert self._reader is not None
        total = 0.0
        for place, token in enumerate(option.tokens):
            probability = option.extras[place] if option.extras else 0.0
            if token != UNKNOWN or not probability:
                self._hold(before + option.tokens[:place])
                probability += self._reader.probability(token, boost=False)
            total += math.log10(max(probability, _LEAST))
        return total

    def _hold(self, tokens: tuple[int, ...]) -> None:
        """Have the reader hold the document and these tokens, changing as few as possible."""
        if self._reader is not None and tokens != self._held:
            shared = min(len(tokens), len(self._held))
            while tokens[:shared] != self._held[:shared]:
                shared -= 1
            self._reader.rewind(self._length + shared)
            self._reader.extend(tokens[shared:])
            self._held = tokens
