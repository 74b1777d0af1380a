"""Cutting a corpus into shards that other processes can read, with no change to its tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import BinaryIO

from burstlm.base.errors import BurstlmError
from burstlm.base.messages import Advance
from burstlm.base.urls import absolute, as_path
from burstlm.text.decoding import (
    BLOCK_BYTES,
    decoded,
    is_compressed,
    is_stored,
    marked_encoding,
)
from burstlm.text.inputs import Source, TextFile, inputs_of
from burstlm.text.reading import Reading
from burstlm.text.tokenizer import Tokenizer

_LEAST_BYTES, _MOST_BYTES = 1 << 22, 1 << 30
_SEARCHED_BYTES = 1 << 18
_BEFORE_BLANK_LINE = re.compile(rb"\n(?=\r?\n)")
# A part that began with a brace would be refused as a file of records.
_BETWEEN_LINES = re.compile(rb"[!-~][ \t\r]*\n(?=[ \t]*[^\s{])")
_BETWEEN_RECORDS = re.compile(rb"\}\r?\n(?=\{)")


@dataclass(frozen=True)
class FilePart(TextFile):
    """Whole lines of a file that is plain UTF-8."""

    start: int
    stop: int
    continues: bool
    """Whether it starts within a document, which the part before has counted."""

    @property
    def name(self) -> str:
        return f"{super().name} from byte {self.start:,}" if self.start else super().name

    def blocks(
        self, encoding: str | None, advance: Advance | None = None, prompt: bool = False
    ) -> Iterator[bytes]:
        def chunks() -> Iterator[bytes]:
            with as_path(self.path).open("rb") as file:
                file.seek(self.start)
                for start in range(self.start, self.stop, BLOCK_BYTES):
                    yield file.read(min(BLOCK_BYTES, self.stop - start))

        return decoded(chunks(), self.name, encoding)


def shards_of(
    source: Source, tokenizer: Tokenizer, reading: Reading, wanted: int, whole_documents: bool
) -> list[list[TextFile]]:
    """About so many shards, in order. A large file is cut where that is safe."""
    files = []
    for file in inputs_of(source, reading):
        if not isinstance(file, TextFile) or not is_stored(file.path):
            raise BurstlmError(
                "Workers read the corpus themselves, so with a scheduler it must be in files."
            )
        files.append(
            (TextFile(absolute(file.path), file.format), as_path(file.path).stat().st_size)
        )
    share = min(max(sum(size for _, size in files) // wanted, _LEAST_BYTES), _MOST_BYTES)
    shards: list[list[TextFile]] = []
    filled = share
    for file, size in files:
        parts = _parts(file, size, round(size / share), tokenizer, reading, whole_documents)
        sized: list[tuple[TextFile, int]] = [(part, part.stop - part.start) for part in parts]
        for part, part_size in sized or [(file, size)]:
            if filled + part_size // 2 > share or not shards:
                shards.append([])
                filled = 0
            shards[-1].append(part)
            filled += part_size
    return shards


def _parts(
    file: TextFile, size: int, count: int, tokenizer: Tokenizer, reading: Reading, whole: bool
) -> list[FilePart]:
    """Empty if the file must stay in one piece. `whole` keeps each document in one."""
    if count < 2 or file.format not in ("text", "jsonl") or reading.encoding:
        return []
    next(file.blocks(None), None)  # This refuses a model or an archive, as a part could not.
    default = "paragraph" if tokenizer.kind == "whitespace" else "file"
    unit = reading.documents or (default if file.format == "text" else "record")
    # Each pattern, and whether a document goes on after it.
    places = [(_BETWEEN_RECORDS if file.format == "jsonl" else _BEFORE_BLANK_LINE, unit == "file")]
    if file.format == "text" and tokenizer.kind != "text":  # Prose may be wrapped.
        places.append((_BETWEEN_LINES, unit != "line"))
    places = [(pattern, continues) for pattern, continues in places if not (whole and continues)]
    with as_path(file.path).open("rb") as content:
        head = content.read(_SEARCHED_BYTES)
        laid_out = file.format == "jsonl" and not re.match(rb"\W*\{.*\}\r?\n", head)
        if laid_out or is_compressed(head) or marked_encoding(head) not in (None, "utf-8"):
            return []
        found = (_cut_after(content, size * index // count, places) for index in range(1, count))
        cuts = sorted(dict(filter(None, found)).items())
    bounds = pairwise([(0, False), *cuts, (size, False)]) if cuts else []
    return [FilePart(file.path, file.format, a, b, continues) for (a, continues), (b, _) in bounds]


def _cut_after(
    content: BinaryIO, start: int, places: list[tuple[re.Pattern[bytes], bool]]
) -> tuple[int, bool] | None:
    content.seek(start)
    text = content.read(_SEARCHED_BYTES)
    for pattern, continues in places:
        if found := pattern.search(text):
            return start + found.end(), continues
    return None
