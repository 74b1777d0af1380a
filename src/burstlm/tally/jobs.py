"""`count`, here or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from burstlm.base.cluster import MOST_JOINED, Cluster, Scheduler, connected
from burstlm.base.files import PathLike
from burstlm.base.memory import Size, memory_limit
from burstlm.base.urls import absolute, as_path, location, move
from burstlm.tally.counts import Counts, is_binary_output, load_counts, sum_of
from burstlm.tally.gathering import (
    Earlier,
    counts_of,
    loaded,
    require_order,
    require_words,
    settled,
    sorted_out,
    tokenizer_of,
)
from burstlm.text.corpus import read_corpus
from burstlm.text.inputs import TextFile
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.shards import FilePart, shards_of
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer

_SHARDS_PER_WORKER = 2


def count(
    corpus: Source | Earlier | None = None,
    order: int | None = None,
    *,
    tokens: Kind | Tokenizer | None = None,
    counts: Earlier = (),
    reading: Reading = DEFAULT_READING,
    memory: Size | None = None,
    temp_dir: PathLike | None = None,
    scheduler: Scheduler = None,
    shared_dir: PathLike | None = None,
) -> Counts:
    """Count a corpus's n-grams, and add any earlier `counts`. See docs/large-corpora.md."""
    require_order(order)
    (text, earlier), asked = sorted_out(corpus, counts), tokenizer_of(tokens)
    if scheduler is not None:
        with connected(scheduler, shared_dir, memory, temp_dir) as cluster:
            scattered = Scattered.of(cluster, earlier, order, asked, reading)
            target = cluster.new_path("all.blc")
            cluster.run("Merging", _merge, [(scattered.counted(text), target, scattered.order)])
            with memory_limit(memory):
                return load_counts(target, copy=True)
    with memory_limit(memory, temp_dir):
        parts = loaded(earlier, reading)
        order, tokenizer = settled(parts, order, asked)
        if text is not None:
            parts.append(
                counts_of(read_corpus(text, tokenizer, reading, named=False), order, tokenizer)
            )
        require_words(sum(part.tokens for part in parts))
        return _labelled(sum_of(parts, order), asked)


def count_to_file(
    output: PathLike,
    corpus: Source | Earlier | None = None,
    order: int | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """`count` and save. With a scheduler, a worker writes the file. Returns `Counts.info`."""
    is_binary_output(output)
    if settings.get("scheduler") is None:
        counts = count(corpus, order, **settings)
        counts.save(output)
        return counts.info()
    require_order(order)
    text, earlier = sorted_out(corpus, settings.pop("counts", ()))
    asked, reading = (
        tokenizer_of(settings.pop("tokens", None)),
        settings.pop("reading", DEFAULT_READING),
    )
    with connected_for(output, **settings) as (cluster, draft):
        scattered = Scattered.of(cluster, earlier, order, asked, reading)
        (info,) = cluster.run(
            "Merging", _merge, [(scattered.counted(text), draft, scattered.order)]
        )
    return info


@contextmanager
def connected_for(
    output: PathLike,
    scheduler: Scheduler,
    memory: Size | None = None,
    temp_dir: PathLike | None = None,
) -> Iterator[tuple[Cluster, PathLike]]:
    """A cluster, and where its result goes. Only the client puts that in the output's place."""
    target = as_path(output).resolve()
    with connected(scheduler, location(target.parent), memory, temp_dir) as cluster:
        draft = cluster.new_path(as_path(output).name)
        yield cluster, draft
        move(draft, location(target))


class _Saved(NamedTuple):
    path: PathLike
    order: int
    tokenizer: Tokenizer | None


class Scattered(NamedTuple):
    """Counting that a cluster is ready for."""

    cluster: Cluster
    earlier: list[PathLike]
    order: int
    tokenizer: Tokenizer
    reading: Reading

    @classmethod
    def of(
        cls,
        cluster: Cluster,
        earlier: Sequence[Counts | PathLike],
        order: int | None,
        asked: Tokenizer | None,
        reading: Reading,
    ) -> "Scattered":
        def stored(counts: Counts | PathLike) -> PathLike:
            if not isinstance(counts, Counts):
                return absolute(counts)
            counts.save(path := cluster.new_path("given.blc"))
            return path

        calls = [(stored(each), cluster.new_path("read.blc"), reading, asked) for each in earlier]
        saved = cluster.run("Reading counts", _as_binary, calls)
        return cls(cluster, [each.path for each in saved], *settled(saved, order, asked), reading)

    def counted(self, text: Source | None) -> list[PathLike]:
        """A few files whose sum is the counts of the text and the earlier ones."""
        cluster, earlier, order, tokenizer, reading = self
        wanted = _SHARDS_PER_WORKER * cluster.workers
        shards = [] if text is None else shards_of(text, tokenizer, reading, wanted, False)
        paths = [cluster.new_path("shard.blc") for _ in shards]
        calls = [(*pair, order, tokenizer, reading) for pair in zip(shards, paths, strict=True)]
        require_words(sum(cluster.run("Counting", _count_shard, calls)) + len(earlier))
        return cluster.joined(_merge, [*earlier, *paths], MOST_JOINED, order)


def _labelled(counts: Counts, tokenizer: Tokenizer | None) -> Counts:
    """Counts in SRILM's form take the tokenizer that the user names."""
    return replace(counts, tokenizer=counts.tokenizer or tokenizer)


def _as_binary(
    path: PathLike, target: PathLike, reading: Reading, label: Tokenizer | None
) -> _Saved:
    counts = load_counts(path, reading.encoding)
    if counts.tokenizer is None:
        _labelled(counts, label).save(path := target)
    return _Saved(path, counts.order, counts.tokenizer)


def _count_shard(
    files: list[TextFile], target: PathLike, order: int, tokenizer: Tokenizer, reading: Reading
) -> int:
    source: Any = files
    text = read_corpus(source, tokenizer, reading, named=False)
    continued = sum(isinstance(file, FilePart) and file.continues for file in files)
    documents = max(text.document_count - continued, 0)
    replace(counts_of(text, order, tokenizer), documents=documents).save(target)
    return len(text.tokens)


def _merge(paths: Sequence[PathLike], target: PathLike, order: int) -> dict[str, Any]:
    counts = sum_of(list(map(load_counts, paths)), order)
    counts.save(target)
    return counts.info()
