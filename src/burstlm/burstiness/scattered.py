"""Church's counts on a cluster: each shard of documents is counted apart, and the tables added."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from burstlm.base import container
from burstlm.base.cluster import Cluster, Scheduler, connected
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.memory import Size, memory_limit
from burstlm.burstiness.counts import Counts
from burstlm.burstiness.study import Study
from burstlm.burstiness.terms import Terms
from burstlm.burstiness.texts import Texts, require_several
from burstlm.burstiness.units import Unit, units_of
from burstlm.text.corpus import Corpus, read_corpus
from burstlm.text.inputs import Source, TextFile
from burstlm.text.markers import FIRST_WORD
from burstlm.text.numbering import joint_vocabulary
from burstlm.text.reading import Reading
from burstlm.text.shards import shards_of
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

_USUAL_REPEATS = 3


@contextmanager
def opened_study(
    corpus: Any,
    *,
    memory: Size | None = None,
    temp_dir: PathLike | None = None,
    scheduler: Scheduler = None,
    shared_dir: PathLike | None = None,
    **settings: Any,
) -> Iterator[Study]:
    """A study that, inside the block, keeps to a budget or counts on a cluster."""
    if scheduler is None:
        with memory_limit(memory, temp_dir):
            yield Study(corpus, **settings)
        return
    with connected(scheduler, shared_dir, memory, temp_dir) as cluster:
        yield ScatteredStudy(cluster, corpus, **settings)


class _Counting(NamedTuple):
    tokenizer: Tokenizer
    reading: Reading
    unit: Unit
    order: int
    history: float
    repeats: int


class ScatteredStudy(Study):
    """The tables that need counts alone: `words`, `groups`, `bins` and `by_frequency`."""

    def __init__(self, cluster: Cluster, corpus: Source, **settings: Any) -> None:
        self._cluster = cluster
        self._tables: dict[_Counting, tuple[Terms, list[Counts]]] = {}
        super().__init__(corpus, **settings)

    def _read(self, corpus: Any, reference: Any, tokenizer: Tokenizer, stem: str | None) -> Texts:
        if reference is not None or stem:
            _refuse("--reference" if reference is not None else "--stem")
        wanted, self._tokenizer = self._cluster.shards_wanted, tokenizer
        self._shards = shards_of(corpus, tokenizer, self._reading, wanted, whole_documents=True)
        terms, _ = self._halves(self.order, self.history, _USUAL_REPEATS)
        no_text = np.zeros(1, np.int64)
        words = Corpus(terms.vocabulary, np.zeros(0, np.int32), no_text, no_text)
        return _TermsOnly(words, None, tokenizer, counted=self._terms)

    def _slices(self, order: int) -> None:
        return None

    def _terms(self, order: int) -> Terms:
        known = (terms for key, (terms, _) in self._tables.items() if key.order == order)
        return next(known, None) or self._halves(order, self.history, _USUAL_REPEATS)[0]

    def _counts(
        self, order: int, history: float, repeats: int
    ) -> tuple[Counts, list[tuple[Counts, Counts]]]:
        _, (first, second) = self._halves(order, history, repeats)
        return first + second, [(first, second), (second, first)]

    def _halves(self, order: int, history: float, repeats: int) -> tuple[Terms, list[Counts]]:
        how = _Counting(self._tokenizer, self._reading, self.unit, order, history, repeats)
        if how not in self._tables:
            self._tables = {
                key: tables for key, tables in self._tables.items() if key.order != order
            } | {how: _count_halves(self._cluster, self._shards, how)}
        return self._tables[how]


@dataclass(frozen=True)
class _TermsOnly(Texts):
    """Stands for text that stays with the workers."""

    counted: Callable[[int], Terms] = field(kw_only=True)

    def terms(self, unit: Unit, order: int) -> Terms:
        return self.counted(order)

    def units(self, unit: Unit, order: int) -> NoReturn:
        _refuse("This table")


def _refuse(what: str) -> NoReturn:
    raise BurstlmError(
        f"{what} needs all the text in one place. Leave out --scheduler, and give --memory instead."
    )


def _count_halves(
    cluster: Cluster, shards: list[list[TextFile]], how: _Counting
) -> tuple[Terms, list[Counts]]:
    paths = [cluster.new_path("table") for _ in shards]
    calls = [(shard, how, slice(None), path) for shard, path in zip(shards, paths, strict=True)]
    ends = np.cumsum([0, *cluster.run("Counting", _count_shard, calls)])
    require_several(range(ends[-1]), how.unit)
    # Only now is the middle known. The shard that holds it is counted again, in two parts.
    middle = (int(ends[-1]) + 1) // 2
    index = int(ends.searchsorted(middle, "right")) - 1
    cut = middle - int(ends[index])
    before, after = cluster.new_path("table"), cluster.new_path("table")
    parts = (slice(cut), before), (slice(cut, None), after)
    cluster.run("Counting", _count_shard, [(shards[index], how, *part) for part in parts])
    halves = [*paths[:index], before], [after, *paths[index + 1 :]]
    return _aligned([_load(cluster.joined(_add, half, 1)[0], copy=True) for half in halves])


def _count_shard(files: Any, how: _Counting, part: slice, target: PathLike) -> int:
    """Save the table of some of a shard's units. Returns how many it has in all."""
    corpus = read_corpus(files, how.tokenizer, how.reading, named=False)
    units = units_of([corpus], how.unit, how.order)[0]
    first, past, _ = part.indices(len(units))
    chosen = replace(units, starts=units.starts[first : past + 1], documents=units.documents[part])
    _save(target, units.terms, chosen.count(how.history, how.repeats))
    return len(units)


def _add(paths: Sequence[PathLike], target: PathLike) -> None:
    terms, total = _load(paths[0])
    for path in paths[1:]:
        terms, (earlier, added) = _aligned([(terms, total), _load(path)])
        total = earlier + added
    _save(target, terms, total)


def _aligned(tables: Sequence[tuple[Terms, Counts]]) -> tuple[Terms, list[Counts]]:
    """The terms of all the tables, and each table with a row for every one of them."""
    words = joint_vocabulary([terms.vocabulary for terms, _ in tables])
    ids = word_ids = [terms.vocabulary.ids_in(words).astype(np.int64) for terms, _ in tables]
    levels = []
    for level in range(len(tables[0][0].levels)):
        keys = []
        for (terms, _), rest_ids, last_ids in zip(tables, ids, word_ids, strict=True):
            rests, lasts = np.divmod(terms.levels[level], len(terms.vocabulary))
            keys.append(rest_ids[rests] * len(words) + last_ids[lasts])
        levels.append(np.unique(np.concatenate(keys)))
        markers = np.arange(FIRST_WORD)
        ids = [np.append(markers, FIRST_WORD + levels[-1].searchsorted(own)) for own in keys]
    joint, widened = Terms(words, tuple(levels)), []
    for (_, counts), rows in zip(tables, ids, strict=True):
        cells = np.zeros((len(joint), counts.cells.shape[1]), np.int64)
        cells[rows] = counts.cells
        widened.append(Counts(cells, counts.documents))
    return joint, widened


def _save(path: PathLike, terms: Terms, counts: Counts) -> None:
    levels = {f"keys/{level}": keys for level, keys in enumerate(terms.levels)}
    sections = {"vocabulary": terms.vocabulary.text, "cells": counts.cells, **levels}
    container.write_container(path, {"documents": counts.documents}, sections)


def _load(path: PathLike, copy: bool = False) -> tuple[Terms, Counts]:
    content = container.read_container(path, copy)
    levels = tuple(container.sections_under("keys", content.sections).values())
    counts = Counts(content.sections["cells"], content.settings["documents"])
    return Terms(Vocabulary(content.sections["vocabulary"]), levels), counts
