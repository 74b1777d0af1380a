import csv
import json

import numpy as np
import pytest

from burstlm import BurstlmError, Table
from burstlm.burstiness.export import json_pieces

WORDS = ["=SUM(A1)", "'=x", "-", "@x", 'say "é",', "null"]
TABLE = Table.of(word=WORDS, a=np.arange(6), rate=np.array([0.1, np.nan, -1, 0, 1 / 3, 1]))


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    TABLE.save(tmp_path / "table.CSV")
    with (tmp_path / "table.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["word"] for row in rows] == ["'=SUM(A1)", "''=x", "'-", "'@x", 'say "é",', "null"]
    assert [row["rate"] and float(row["rate"]) for row in rows] == [0.1, "", -1, 0, 1 / 3, 1]


def test_json_and_parquet_hold_the_rows_exactly(tmp_path):
    rows = list(TABLE.rows())
    assert rows[1] == {"word": "'=x", "a": 1, "rate": None}
    TABLE.save(tmp_path / "table.json")
    assert json.loads((tmp_path / "table.json").read_bytes()) == rows
    parquet = pytest.importorskip("pyarrow.parquet")
    TABLE.save(tmp_path / "table.parquet")
    assert parquet.read_table(tmp_path / "table.parquet").to_pylist() == rows


@pytest.mark.parametrize("height", [0, 1, 40_000])
def test_json_pieces_join_up_at_any_length(height):
    numbers = np.arange(height)
    table = Table.of(word=list(map(str, numbers)), odd=numbers % 2 == 1, tiny=numbers % 7 * 1e-9)
    rows = list(table.rows())
    assert json.loads(b"".join(json_pieces(table))) == rows
    keyed = json.loads(b"".join(json_pieces(table, keyed=True)))
    assert keyed == {row.pop("word"): row for row in rows}


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames_take_a_table_directly(library):
    frame = pytest.importorskip(library).DataFrame(TABLE)
    assert frame.shape == (6, 3)
    assert frame["word"].str.contains("SUM").sum() == 1
    assert frame["a"].sum() == 15


def test_undefined_numbers_sort_last_either_way():
    assert list(TABLE.top("rate")["a"]) == [5, 4, 0, 3, 2, 1]
    assert list(TABLE.top("rate", lowest=True)["a"]) == [2, 3, 0, 4, 5, 1]


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(BurstlmError, match=r"\.csv, \.json or \.parquet"):
        TABLE.save(tmp_path / "table.xlsx")
