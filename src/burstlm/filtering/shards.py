"""Which input goes to which output. Each file is a job of its own, so any scheduler can run it."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import reduce
from pathlib import Path
from typing import Any

from burstlm.base.cluster import Cluster, Scheduler, connected
from burstlm.base.compression import COMPRESSED_SUFFIXES, compressed_write
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import Advance, progress
from burstlm.base.urls import absolute, as_path, location, move
from burstlm.filtering.json_lines import filter_json_lines
from burstlm.filtering.judging import Criteria, Tally
from burstlm.filtering.parquet import filter_parquet
from burstlm.model import Model, load
from burstlm.text.decoding import STANDARD_INPUT, is_stored
from burstlm.text.inputs import TextFile, inputs_of
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import stored_size

STANDARD_OUTPUT = "-"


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
        if target not in (output, STANDARD_OUTPUT):
            as_path(target).parent.mkdir(parents=True, exist_ok=True)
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
        move(draft, location(as_path(target).resolve()))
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


def plan_shards(
    paths: Sequence[PathLike], output: PathLike, reading: Reading
) -> list[tuple[TextFile, PathLike]]:
    """Every input with its output, all checked before anything is written."""
    to_folder = len(paths) > 1 or any(as_path(each).is_dir() for each in [*paths, output])
    shards: list[tuple[TextFile, PathLike]] = []
    for path in paths:
        for file in _record_files(path, reading):
            if os.fspath(output) == STANDARD_OUTPUT:
                shards.append((file, STANDARD_OUTPUT))
            elif to_folder:
                root = as_path(path) if as_path(path).is_dir() else as_path(path).parent
                shards.append(
                    (
                        file,
                        location(
                            as_path(output).joinpath(*as_path(file.path).parts[len(root.parts) :])
                        ),
                    )
                )
            else:
                shards.append((file, output))
    if not shards:
        raise BurstlmError("There is no JSON Lines or Parquet file to filter. Check the path.")
    if to_folder and os.fspath(output) != STANDARD_OUTPUT:
        _require_folder(as_path(output), paths)
    taken = {as_path(file.path).resolve(): "is one of the inputs" for file, _ in shards}
    for file, target in shards:
        _require_same_format(file, target)
        if target != STANDARD_OUTPUT:
            if cause := taken.get(as_path(target).resolve()):
                raise BurstlmError(f"{target} {cause}. Choose another output.")
            taken[as_path(target).resolve()] = "would be written twice, as two inputs have its name"
    return shards


def _record_files(path: PathLike, reading: Reading) -> list[TextFile]:
    files = [file for file in inputs_of(path, reading) if isinstance(file, TextFile)]
    if as_path(path).is_dir():  # Data sets come with a README and a licence.
        return [file for file in files if file.format in ("jsonl", "parquet")]
    (file,) = files
    if file.format == "text" and not as_path(path).suffix and not reading.format:
        return [TextFile(file.path, "jsonl")]
    if file.format not in ("jsonl", "parquet"):
        raise BurstlmError(
            f"{file.name}: filter reads JSON Lines and Parquet. If this is one of them, give its "
            "--format. For plain text, use score."
        )
    return files


def _require_folder(output: Path, paths: Sequence[PathLike]) -> None:
    named_as_file = _plain_suffix(output) in (".jsonl", ".ndjson", ".json", ".parquet")
    if not output.is_dir() and (output.exists() or named_as_file):
        raise BurstlmError(f"{output}: several inputs go to a folder. Give the name of one.")
    for path in paths:
        if os.fspath(path) == STANDARD_INPUT:
            raise BurstlmError("Standard input has no name to take in a folder. Give a file name.")
        folder = as_path(path).resolve()
        if folder.is_dir() and folder in (output.resolve(), *output.resolve().parents):
            raise BurstlmError(f"{output} is within the input {path}. Choose a folder outside it.")


def _require_same_format(file: TextFile, target: PathLike) -> None:
    if file.format == "parquet" and target == STANDARD_OUTPUT:
        raise BurstlmError(f"{file.name} is Parquet, which is written to a file. Give --output.")
    others = (".jsonl", ".ndjson", ".json") if file.format == "parquet" else (".parquet",)
    if (suffix := _plain_suffix(as_path(target))) in (*others, ".csv", ".tsv"):
        raise BurstlmError(
            f"{target}: filter keeps the format of {file.name}, so it cannot write {suffix}. "
            f"End the name in .{file.format}."
        )


def _plain_suffix(path: Path) -> str:
    plain = path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path
    return plain.suffix.lower()
