"""`filter_documents`. Each file is a job of its own, so any scheduler can run it."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import reduce
from pathlib import Path
from typing import Any

from burstlm.base.cluster import Cluster, Scheduler, connected
from burstlm.base.compression import compressed_write
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike, put_in_place, require_writable
from burstlm.base.messages import Advance, progress
from burstlm.base.urls import absolute, as_path, location
from burstlm.filtering.json_lines import filter_json_lines
from burstlm.filtering.judging import Criteria, Tally
from burstlm.filtering.parquet import filter_parquet
from burstlm.filtering.planning import STANDARD_OUTPUT, plan_shards
from burstlm.model import Model, load
from burstlm.text.decoding import is_stored
from burstlm.text.inputs import TextFile
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import stored_size


def filter_documents(
    model: Model,
    source: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    min_perplexity: float | None = None,
    max_perplexity: float | None = None,
    field: str | None = "perplexity",
    reading: Reading = DEFAULT_READING,
    scheduler: Scheduler = None,
) -> Tally:
    """Copy the JSON Lines or Parquet records within the bounds, adding their perplexity as `field`.

    One file goes to a file. A folder, or several files, go to a folder under their own names.
    "-" is standard input or output. Returns how many records were read and kept.
    With a `scheduler`, Dask's workers share the files out.
    """
    criteria = Criteria(min_perplexity, max_perplexity, field)
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    shards = plan_shards(paths, output, reading)
    for _, target in shards:
        if target != os.fspath(output):  # It is within the output, which is a folder.
            as_path(target).parent.mkdir(parents=True, exist_ok=True)
        if target != STANDARD_OUTPUT:
            require_writable(target)
    if scheduler is None:
        with progress("Filtering", stored_size([Path(file.path) for file, _ in shards])) as advance:
            tallies = [filter_shard(model, *shard, criteria, reading, advance) for shard in shards]
    else:
        if not all(is_stored(file.path) and target != STANDARD_OUTPUT for file, target in shards):
            raise BurstlmError(
                "Workers cannot use a pipe. With a scheduler, give files and --output."
            )
        with connected(scheduler, location(as_path(shards[0][1]).parent)) as cluster:
            tallies = _filter_on(cluster, model, shards, criteria, reading)
    return reduce(Tally.plus, tallies)


def _filter_on(
    cluster: Cluster, model: Model, shards: list[tuple[TextFile, PathLike]], *settings: Any
) -> list[Tally]:
    """Workers write in the shared folder, so that one that dies leaves nothing in the output."""
    if not model.is_stored:
        model.save(path := cluster.new_path("model.blm"))
        model = load(path)
    shared = cluster.shared(model)
    drafts = [cluster.new_path(as_path(target).name) for _, target in shards]
    files = [TextFile(absolute(file.path), file.format) for file, _ in shards]
    calls = [(shared, *pair, *settings) for pair in zip(files, drafts, strict=True)]
    tallies = cluster.run("Filtering", filter_shard, calls)
    for draft, (_, target) in zip(drafts, shards, strict=True):
        put_in_place(draft, target)
    return tallies


def filter_shard(
    model: Model,
    file: TextFile,
    target: PathLike,
    criteria: Criteria,
    reading: Reading = DEFAULT_READING,
    advance: Advance | None = None,
) -> Tally:
    """The target appears whole or not at all, so running this again is safe."""
    copy_records = filter_parquet if file.format == "parquet" else filter_json_lines
    to_stream = target == STANDARD_OUTPUT
    with nullcontext(sys.stdout.buffer) if to_stream else compressed_write(target) as output:
        tally = copy_records(model, file, output, criteria, reading, advance)
    if to_stream:
        sys.stdout.flush()
    return tally
