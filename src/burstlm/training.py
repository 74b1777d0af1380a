"""`train`, here or on a cluster."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from burstlm.base.cluster import Cluster, Scheduler, connected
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
    sorted_out,
    tokenizer_of,
)
from burstlm.tally.jobs import Scattered, connected_for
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
            with memory_limit(memory):
                return Model(read_model_file(target, copy=True)[0])
    text, earlier = sorted_out(corpus, counts)
    with memory_limit(memory, temp_dir):
        parts = loaded(earlier, reading)
        return settings.trainer(*settled(parts, order, tokenizer_of(tokens))).train(text, parts)


def train_to_file(
    output: PathLike,
    corpus: Source | Earlier | None = None,
    order: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """`train` and save. With a scheduler, a worker writes the file. Returns `Model.info`."""
    if is_arpa_output(output):
        options["static"] = True
    if options.get("scheduler") is None:
        with memory_limit(options.pop("memory", None), options.pop("temp_dir", None)):
            return _saved(train(corpus, order, **options), output)
    given = {**(train.__kwdefaults__ or {}), **options}
    settings = _Settings(*map(given.pop, _Settings._fields))
    tokens, counts, _ = map(given.pop, ("tokens", "counts", "shared_dir"))
    require_order(order)
    with connected_for(output, **given) as (cluster, draft):
        return _train_on(cluster, draft, corpus, order, tokens, counts, settings)


class _Settings(NamedTuple):
    """Those that do not depend on earlier counts."""

    smoothing: Method | Smoothing
    static: bool
    dev: Source | None
    seed: int
    vocabulary: PathLike | Iterable[str] | None
    vocabulary_size: int | None
    min_count: int
    reading: Reading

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
    text, earlier = sorted_out(corpus, counts)
    scattered = Scattered.of(cluster, earlier, order, tokenizer_of(tokens), settings.reading)
    trainer = settings.trainer(scattered.order, scattered.tokenizer)
    limits = replace(trainer.limits, words=_portable(trainer.limits.words))
    trainer, text = replace(trainer, dev=_portable(trainer.dev), limits=limits), _portable(text)
    (info,) = cluster.run("Smoothing", _finish, [(trainer, text, scattered.counted(text), target)])
    return info


def _portable(source: Any) -> Any:
    """Paths as a worker in another folder would find them. Anything else is sent as it is."""
    if isinstance(source, str | os.PathLike):
        if os.fspath(source) == "-":
            raise BurstlmError("Workers cannot read standard input. With a scheduler, give files.")
        return absolute(source)
    return source and [
        _portable(each) if isinstance(each, os.PathLike) else each for each in source
    ]


def _finish(
    trainer: Trainer, text: Source | None, counts: Sequence[PathLike], target: PathLike
) -> dict[str, Any]:
    return _saved(trainer.train(text, list(map(load_counts, counts)), counted=True), target)


def _saved(model: Model, path: PathLike) -> dict[str, Any]:
    model.save(path)
    return model.info()
