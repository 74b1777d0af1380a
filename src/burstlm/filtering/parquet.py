"""Filtering Parquet. The other columns pass through Arrow, and never become Python objects."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

import numpy as np

from burstlm.base import threads
from burstlm.base.errors import BurstlmError, import_extra
from burstlm.base.messages import Advance
from burstlm.filtering.judging import Criteria, Tally, document_perplexities
from burstlm.model import Model
from burstlm.text.decoding import BLOCK_BYTES
from burstlm.text.fields import Fields
from burstlm.text.inputs import TextFile
from burstlm.text.reading import Reading
from burstlm.text.records import opened_parquet

_ROW_GROUP_BYTES = 1 << 25
_MOST_BATCH_ROWS = 1 << 13


def filter_parquet(
    model: Model,
    file: TextFile,
    output: BinaryIO,
    criteria: Criteria,
    reading: Reading,
    advance: Advance | None,
) -> Tally:
    arrow = import_extra("pyarrow", "parquet", "Filtering Parquet")
    parquet = import_extra("pyarrow.parquet", "parquet", "Filtering Parquet")
    fields = Fields(file.name, reading.text_field)
    batches = _batches(file, advance)
    schema, compression = next(batches)
    names = schema.names
    column = fields.column_among(names)
    if criteria.field in names:
        raise criteria.field_is_taken(file.name)
    if criteria.field is not None:
        schema = schema.append(arrow.field(criteria.field, arrow.float64()))

    def with_texts(batch: Any) -> tuple[Any, list[str]]:
        try:
            values = batch.column(names.index(column)).to_pylist()
            texts = [each if type(each) is str else fields.text({column: each}) for each in values]
        except (TypeError, UnicodeError) as error:
            raise BurstlmError(f"{file.name}, column {column!r}: {error}.") from None
        return batch, texts

    def judge(job: tuple[Any, list[str]]) -> tuple[Any, int]:
        batch, texts = job
        perplexities = document_perplexities(model, texts)
        kept = criteria.keeps(perplexities)
        if criteria.field is not None:
            added = arrow.array(perplexities, mask=~np.isfinite(perplexities))
            batch = arrow.record_batch([*batch.columns, added], schema=schema)
        return batch if kept.all() else batch.filter(kept), len(texts)

    total, group, group_bytes = Tally(), [], 0
    writer = parquet.ParquetWriter(output, schema, compression=compression)
    # One row group is compressed while the next is scored.
    with writer, ThreadPoolExecutor(1) as background:
        writing = background.submit(lambda: None)
        for batch, read in threads.stream(judge, map(with_texts, batches)):
            total = total.plus(Tally(read, len(batch)))
            group.append(batch)
            group_bytes += batch.nbytes
            if group_bytes >= _ROW_GROUP_BYTES:
                writing.result()
                writing = background.submit(writer.write_table, arrow.Table.from_batches(group))
                group, group_bytes = [], 0
        writing.result()
        if group:
            writer.write_table(arrow.Table.from_batches(group))
    if fields.missing == total.read > 0:
        raise fields.not_among(names)
    return total


def _batches(file: TextFile, advance: Advance | None) -> Iterator[Any]:
    """First the file's schema and compression, then batches of about a block of its rows."""
    with opened_parquet(file) as (table, size):
        rows = table.metadata.num_rows
        groups = [table.metadata.row_group(i) for i in range(table.num_row_groups)]
        codec = groups[0].column(0).compression if groups and groups[0].num_columns else "NONE"
        yield table.schema_arrow, "NONE" if codec == "UNCOMPRESSED" else codec
        rows_in_block = BLOCK_BYTES * rows // (sum(each.total_byte_size for each in groups) + 1)
        for batch in table.iter_batches(min(rows_in_block + 1, _MOST_BATCH_ROWS)):
            yield batch
            if advance:
                advance(size * len(batch) // rows)
