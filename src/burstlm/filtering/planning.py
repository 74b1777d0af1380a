"""Which input goes to which output."""

import os
from collections.abc import Sequence
from pathlib import Path

from burstlm.base.compression import plain_suffix
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.urls import as_path, location
from burstlm.text.decoding import STANDARD_INPUT
from burstlm.text.inputs import TextFile, inputs_of
from burstlm.text.reading import Reading

STANDARD_OUTPUT = "-"
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OTHER_SUFFIXES = (".csv", ".tsv", ".blm", ".blc", ".arpa")


def plan_shards(
    paths: Sequence[PathLike], output: PathLike, reading: Reading
) -> list[tuple[TextFile, PathLike]]:
    """Every input with its output, all checked before anything is written."""
    to_stream = os.fspath(output) == STANDARD_OUTPUT
    to_folder = not to_stream and (
        len(paths) > 1
        or os.fspath(output).endswith(("/", os.sep))
        or any(as_path(each).is_dir() for each in [*paths, output])
    )
    shards = [
        (file, _within(output, file, path) if to_folder else os.fspath(output))
        for path in paths
        for file in _record_files(path, reading)
    ]
    if not shards:
        raise BurstlmError("There is no JSON Lines or Parquet file to filter. Check the path.")
    if to_folder:
        _require_folder(as_path(output), paths)
    taken = {as_path(file.path).resolve(): "is one of the inputs" for file, _ in shards}
    for file, target in shards:
        _require_same_format(file, target)
        if target != STANDARD_OUTPUT:
            if cause := taken.get(as_path(target).resolve()):
                raise BurstlmError(f"{target} {cause}. Choose another output.")
            taken[as_path(target).resolve()] = "would be written twice, as two inputs have its name"
    return shards


def _within(folder: PathLike, file: TextFile, given: PathLike) -> PathLike:
    """A file keeps its name and, if it was found in a `given` folder, its path from there."""
    root = as_path(given) if as_path(given).is_dir() else as_path(given).parent
    return location(as_path(folder).joinpath(*as_path(file.path).parts[len(root.parts) :]))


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
    named_as_file = plain_suffix(output) in (*_JSON_SUFFIXES, ".parquet")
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
    others = _JSON_SUFFIXES if file.format == "parquet" else (".parquet",)
    if (suffix := plain_suffix(as_path(target))) in (*others, *_OTHER_SUFFIXES):
        raise BurstlmError(
            f"{target}: filter keeps the format of {file.name}, so it cannot write {suffix}. "
            f"End the name in .{file.format}."
        )
