"""`train`, here or on a cluster."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from burstlm.base.cluster import Cluster, Scheduler, connected, connected_for
from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.files import PathLike
from burstlm.base.memory import Size, memory_limit
from burstlm.base.urls import absolute
from burstlm.model import Model
from burstlm.ngram.smoothing.methods import checked_smoothing
from burstlm.ngram.smoothing.settings import Method, Smoothing
from burstlm.storage import is_arpa_output, read_model_file
from burstlm.tally.counts import load_counts
from burstlm.tally.gathering import (
    Earlier,
    loaded,
    require_order,
    settled,
    text_and_counts,
    tokenizer_of,
)
from burstlm.tally.jobs import ClusterCounter
from burstlm.text.corpus import VocabularyLimits
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer
from burstlm.trainer import Trainer


def train(
    corpus: Source | Earlier | None = None,
    order: int | None = None,
    *,
    tokens: Kind | Tokenizer | None = None,
    smoothing: Method | Smoothing = "kneser-ney",
    static: bool = False,
    dev: Source | None = None,
    seed: int = 0,
    vocabulary: PathLike | Iterable[str] | None = None,
    vocabulary_size: int | None = None,
    min_count: int = 1,
    reading: Reading = DEFAULT_READING,
    counts: Earlier = (),
    memory: Size | None = None,
    temp_dir: PathLike | None = None,
    scheduler: Scheduler = None,
    shared_dir: PathLike | None = None,
) -> Model:
    """Train on a path, on several, or on any iterable of documents. See docs/training.md.

    The order is 5 and the tokenizer "text", unless they are given or earlier `counts` have others.
    docs/large-corpora.md describes `counts` and the settings after it.
    """
    settings = _Settings(
        smoothing, static, dev, seed, vocabulary, vocabulary_size, min_count, reading
    )
    require_order(order)
    if scheduler is not None:
        with connected(scheduler, shared_dir, memory, temp_dir) as cluster:
            target = cluster.new_path("model.blm")
            _train_on(cluster, target, corpus, order, tokens, counts, settings)
            with memory_limit(memory, temp_dir if scheduler == "local" else None):
                return Model(read_model_file(target, copy=True)[0])
    text, earlier = text_and_counts(corpus, counts)
    with memory_limit(memory, temp_dir):
        parts = loaded(earlier, reading)
        return settings.trainer(*settled(parts, order, tokenizer_of(tokens))).train(text, parts)


def train_to_file(
    output: PathLike,
    corpus: Source | Earlier | None = None,
    order: int | None = None,
    *,
    tokens: Kind | Tokenizer | None = None,
    counts: Earlier = (),
    memory: Size | None = None,
    temp_dir: PathLike | None = None,
    scheduler: Scheduler = None,
    **settings: Any,
) -> dict[str, Any]:
    """`train` and save. With a scheduler, a worker writes the file. Returns `Model.info`."""
    if is_arpa_output(output):
        settings["static"] = True
    if scheduler is None:
        with memory_limit(memory, temp_dir):
            return _saved(train(corpus, order, tokens=tokens, counts=counts, **settings), output)
    require_order(order)
    with connected_for(output, scheduler, memory, temp_dir) as (cluster, draft):
        return _train_on(cluster, draft, corpus, order, tokens, counts, _Settings(**settings))


class _Settings(NamedTuple):
    """Those of `train` that do not depend on earlier counts."""

    smoothing: Method | Smoothing = "kneser-ney"
    static: bool = False
    dev: Source | None = None
    seed: int = 0
    vocabulary: PathLike | Iterable[str] | None = None
    vocabulary_size: int | None = None
    min_count: int = 1
    reading: Reading = DEFAULT_READING

    def trainer(self, order: int, tokenizer: Tokenizer) -> Trainer:
        require_at_least(0, seed=self.seed)
        method = checked_smoothing(self.smoothing, order)
        min_count = max(self.min_count, method.cutoff(0) + 1)
        limits = VocabularyLimits(self.vocabulary, self.vocabulary_size, min_count)
        return Trainer(
            order, tokenizer, method, self.static, self.dev, self.seed, limits, self.reading
        )


def _train_on(
    cluster: Cluster,
    target: PathLike,
    corpus: Source | Earlier | None,
    order: int | None,
    tokens: Kind | Tokenizer | None,
    counts: Earlier,
    settings: _Settings,
) -> dict[str, Any]:
    """All the workers count, and then one of them smooths."""
    text, earlier = text_and_counts(corpus, counts)
    counter = ClusterCounter.of(cluster, earlier, order, tokenizer_of(tokens), settings.reading)
    portable = settings._replace(
        dev=_portable(settings.dev), vocabulary=_portable(settings.vocabulary)
    )
    trainer, text = portable.trainer(counter.order, counter.tokenizer), _portable(text)
    return cluster.run("Smoothing", _finish, [(trainer, text, counter.counted(text), target)])[0]


def _portable(source: Any) -> Any:
    """Paths as a worker in another folder would find them. Anything else is sent as it is."""
    if isinstance(source, str | os.PathLike):
        if os.fspath(source) == "-":
            raise BurstlmError("Workers cannot read standard input. With a scheduler, give files.")
        return absolute(source)
    if source is None:
        return None
    return [_portable(each) if isinstance(each, os.PathLike) else each for each in source]


def _finish(
    trainer: Trainer, text: Source | None, counts: Sequence[PathLike], target: PathLike
) -> dict[str, Any]:
    return _saved(trainer.train(text, list(map(load_counts, counts)), counted=True), target)


def _saved(model: Model, path: PathLike) -> dict[str, Any]:
    model.save(path)
    return model.info()
