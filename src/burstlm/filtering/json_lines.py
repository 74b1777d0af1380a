"""Filtering JSON Lines. A record is never written afresh, so its fields stay byte for byte."""

import json
import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from typing import BinaryIO

from burstlm.base import threads
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import Advance
from burstlm.filtering.judging import Criteria, Tally, document_perplexities
from burstlm.model import Model
from burstlm.text.inputs import TextFile
from burstlm.text.reading import Reading
from burstlm.text.records import file_records


@dataclass(frozen=True)
class _RememberedFile(TextFile):
    """Keeps each block's records as written, until their texts have been parsed."""

    criteria: Criteria
    pending: deque[list[bytes]] = field(default_factory=deque)

    def blocks(
        self, encoding: str | None, advance: Advance | None = None, prompt: bool = False
    ) -> Iterator[bytes]:
        first_line = 1
        for block in super().blocks(encoding, advance, prompt):
            lines = list(map(bytes.strip, block.split(b"\n")))
            self._require_objects(lines, first_line)
            if records := list(filter(None, lines)):
                self.pending.append(records)
            yield block
            self._require_free_field(block, lines, first_line)
            first_line += len(lines) - 1

    def _require_objects(self, lines: list[bytes], first_line: int) -> None:
        for number, line in enumerate(lines, first_line):
            if line and (line[0] != ord("{") or len(line) == 1):
                raise BurstlmError(
                    f"{self.name}, line {number}: filter needs one whole JSON object on each line. "
                    "For an array of records, run: jq -c '.[]'"
                )

    def _require_free_field(self, block: bytes, lines: list[bytes], first_line: int) -> None:
        if (name := self.criteria.field) is None:
            return
        for key in {json.dumps(name, ensure_ascii=escaped).encode() for escaped in (True, False)}:
            for number, line in enumerate(lines if key in block else [], first_line):
                if key in line and name in json.loads(line, strict=False):
                    raise self.criteria.field_is_taken(f"{self.name}, line {number}")


def filter_json_lines(
    model: Model,
    file: TextFile,
    output: BinaryIO,
    criteria: Criteria,
    reading: Reading,
    advance: Advance | None,
) -> Tally:
    remembered = _RememberedFile(file.path, file.format, criteria)
    key = json.dumps(criteria.field, ensure_ascii=False).encode()

    def judge(batch: tuple[list[str], list[bytes]]) -> tuple[bytes, Tally]:
        texts, lines = batch
        perplexities = document_perplexities(model, texts)
        kept = criteria.keeps(perplexities)
        lines = list(compress(lines, kept.tolist()))
        if criteria.field is not None:
            lines = _annotated(lines, key, perplexities[kept].tolist())
        return b"\n".join([*lines, b""]), Tally(len(texts), len(lines))

    records = file_records(remembered, reading, advance)
    batches = ((batch.texts, remembered.pending.popleft()) for batch in records)
    total = Tally()
    for text, tally in threads.stream(judge, batches):
        output.write(text)
        total = total.plus(tally)
    return total


def _annotated(lines: list[bytes], key: bytes, perplexities: list[float]) -> list[bytes]:
    return [
        b"%b%b%b: %b}"
        % (
            line[:-1],
            b", " if b'"' in line else b"",  # An empty object has no name in it.
            key,
            b"%.4f" % value if math.isfinite(value) else b"null",
        )
        for line, value in zip(lines, perplexities, strict=True)
    ]
