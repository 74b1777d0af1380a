"""`count`, here or on a cluster."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from burstlm.base.cluster import MOST_JOINED, Cluster, Scheduler, connected, connected_for
from burstlm.base.files import PathLike
from burstlm.base.memory import Size, memory_limit
from burstlm.base.urls import absolute
from burstlm.tally.counts import Counts, is_binary_output, load_counts, sum_of
from burstlm.tally.gathering import (
    Earlier,
    counts_of,
    loaded,
    require_order,
    require_words,
    settled,
    text_and_counts,
    tokenizer_of,
)
from burstlm.text.corpus import read_corpus
from burstlm.text.inputs import TextFile
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.shards import FilePart, shards_of
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer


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
    (text, earlier), asked = text_and_counts(corpus, counts), tokenizer_of(tokens)
    if scheduler is not None:
        with connected(scheduler, shared_dir, memory, temp_dir) as cluster:
            target = cluster.new_path("all.blc")
            ClusterCounter.of(cluster, earlier, order, asked, reading).write(text, target)
            with memory_limit(memory, temp_dir if scheduler == "local" else None):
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
    *,
    tokens: Kind | Tokenizer | None = None,
    counts: Earlier = (),
    reading: Reading = DEFAULT_READING,
    memory: Size | None = None,
    temp_dir: PathLike | None = None,
    scheduler: Scheduler = None,
) -> dict[str, Any]:
    """`count` and save. With a scheduler, a worker writes the file. Returns `Counts.info`."""
    is_binary_output(output)
    if scheduler is None:
        with memory_limit(memory, temp_dir):
            total = count(corpus, order, tokens=tokens, counts=counts, reading=reading)
            total.save(output)
            return total.info()
    require_order(order)
    text, earlier = text_and_counts(corpus, counts)
    with connected_for(output, scheduler, memory, temp_dir) as (cluster, draft):
        counter = ClusterCounter.of(cluster, earlier, order, tokenizer_of(tokens), reading)
        return counter.write(text, draft)


class _Saved(NamedTuple):
    path: PathLike
    order: int
    tokenizer: Tokenizer | None


class ClusterCounter(NamedTuple):
    """A cluster with the earlier counts, in binary files, and the settings that they imply."""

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
    ) -> "ClusterCounter":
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
        shards = []
        if text is not None:
            wanted = cluster.shards_wanted
            shards = shards_of(text, tokenizer, reading, wanted, whole_documents=False)
        paths = [cluster.new_path("shard.blc") for _ in shards]
        calls = [(*pair, order, tokenizer, reading) for pair in zip(shards, paths, strict=True)]
        require_words(sum(cluster.run("Counting", _count_shard, calls)) + len(earlier))
        return cluster.joined(_merge, [*earlier, *paths], MOST_JOINED, order)

    def write(self, text: Source | None, target: PathLike) -> dict[str, Any]:
        """Have a worker save that sum. Returns its `Counts.info`."""
        return self.cluster.run("Merging", _merge, [(self.counted(text), target, self.order)])[0]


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
