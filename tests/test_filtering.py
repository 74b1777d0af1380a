"""Annotating and selecting records by perplexity."""

import gzip
import io
import json
import pickle
import sys

import pytest
from ngram.arpa_samples import M
from pytest import approx

import burstlm
from burstlm import BurstlmError, Reading, filter_documents
from burstlm.filtering import parquet as parquet_filter
from burstlm.filtering.judging import Criteria, document_perplexities
from burstlm.filtering.planning import plan_shards
from burstlm.filtering.shards import filter_shard
from burstlm.text import decoding

TEXTS = ["a b", "a b\n\nb a", "", "zzz", None]
PERPLEXITIES = [0.091 ** (-1 / 3), 3.497850, None, 10, None]
ODD_RECORD = '{"id":1.10,  "n": 123456789012345678901234, "é": "\\u00e9}", "text": "a b" }'


@pytest.fixture
def model(tmp_path):
    (tmp_path / "m.arpa").write_text(M)
    return burstlm.load(tmp_path / "m.arpa")


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text("".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in enumerate(TEXTS)))
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def column(path, name):
    return [json.loads(line)[name] for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("block", [7, 1 << 20])
def test_every_record_is_annotated(model, data, out, block, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block)
    data.write_bytes(b"\xef\xbb\xbf" + data.read_bytes().replace(b"\n", b" \r\n\r\n").rstrip())
    assert filter_documents(model, data, out) == (5, 5)
    assert column(out, "perplexity") == approx(PERPLEXITIES, abs=1e-4)
    assert column(out, "text") == TEXTS


@pytest.mark.parametrize(
    ("low", "high", "kept"), [(None, 4, [0, 1]), (3, None, [1, 3]), (3, 4, [1]), (50, 60, [])]
)
def test_bounds(model, data, out, low, high, kept):
    tally = filter_documents(model, data, out, min_perplexity=low, max_perplexity=high)
    assert (tally, column(out, "id")) == ((5, len(kept)), kept)


def test_other_fields_stay_byte_for_byte(model, data, out):
    data.write_bytes(f"{ODD_RECORD}\n{{ }}\n".encode())
    filter_documents(model, data, out, field='p"%s')
    expected = f'{ODD_RECORD[:-1]}, "p\\"%s": 2.2232}}\n{{ "p\\"%s": null}}\n'
    assert out.read_bytes() == expected.encode()
    filter_documents(model, data, out, field=None)
    assert out.read_bytes() == data.read_bytes()


def test_perplexity_is_that_of_evaluation():
    wrapped = "The cat sat on the mat, and then it went all the way home to see\nthe dog. It ran.\n"
    texts = [wrapped, "One.\r\n\r\nThe dog sat.", "zzz"]
    for tokens in ["text", "whitespace", "chars"]:
        model = burstlm.train(texts[:2], order=3, tokens=tokens, static=True)
        expected = [model.evaluate([text], static=True).perplexity for text in texts]
        assert document_perplexities(model, ["", *texts, " "])[1:-1] == approx(expected)


def test_ends_that_are_not_scored_are_not_counted(tmp_path):
    (tmp_path / "m.arpa").write_text(M.replace("</s>", "c"))
    found = document_perplexities(burstlm.load(tmp_path / "m.arpa"), ["a\na", "", "a b"])
    assert found[::2] == approx([1 / 0.7, 0.455**-0.5], rel=1e-5)


def test_a_folder_keeps_its_names_and_compression(model, data, tmp_path):
    (tmp_path / "set/part").mkdir(parents=True)
    (tmp_path / "set/README.md").write_text("About this data.")
    (tmp_path / "set/part/1.jsonl.gz").write_bytes(gzip.compress(data.read_bytes()))
    assert filter_documents(model, [tmp_path / "set", data], tmp_path / "kept") == (10, 10)
    plain = (tmp_path / "kept/in.jsonl").read_bytes()
    assert gzip.decompress((tmp_path / "kept/part/1.jsonl.gz").read_bytes()) == plain
    assert not (tmp_path / "kept/README.md").exists()


def test_a_name_that_ends_in_a_slash_is_a_folder(model, data, tmp_path):
    filter_documents(model, data, f"{tmp_path}/kept/")
    assert (tmp_path / "kept/in.jsonl").is_file()


def test_a_shard_can_be_sent_to_a_worker(model, data, out):
    (shard,) = plan_shards([data], out, Reading())
    job = pickle.loads(pickle.dumps((model, *shard, Criteria(max_perplexity=3))))
    assert filter_shard(*job) == (5, 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a", "perplexity": 3}', "line 6 already has a field 'perplexity'.*--field"),
        ('{"text": "a", "perplexit\\u0079": null}', "line 6 already has a field"),
        ('{"text": "a"} {"text": "b"}\n\n', "line 6: this is not a JSON record: more follows"),
        ('{"text": "a"} {"text": "b", "c":\n{}}', "line 6: this is not a JSON record"),
        ('{"text": "a", "other": [1,]}', "line 6: this is not a JSON record"),
        ('{"text": "a"', "line 6: this is not a JSON record"),
        ('{"text": "perplexity"', "line 6: this is not a JSON record"),
        ('[{"text": "a"}]', "line 6: filter needs one whole JSON object"),
        ('{"text": {"a": 1}}', "record 6: the text is of type dict"),
    ],
)
def test_a_bad_record_leaves_the_old_output(model, data, out, line, message):
    data.write_text(data.read_text().replace("null", '""') + line + "\n")
    out.write_text("old")
    with pytest.raises(BurstlmError, match=message):
        filter_documents(model, data, out)
    assert out.read_text() == "old"


def test_records_as_python_writes_them_among_usual_ones(model, data, out, monkeypatch, caplog):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 7)
    odd = ['{"text": "a b", "n": NaN}', '{"text": "\\ud83d"}', '{"Text": "a\tb"}', '{"n": 1}']
    data.write_text("\n".join(['{"text": "a b"}', *reversed(odd)]))
    assert filter_documents(model, data, out) == (5, 5)
    found = [json.loads(line, strict=False)["perplexity"] for line in out.read_text().splitlines()]
    assert found == [2.2232, None, 2.2232, 10, 2.2232]
    assert "1 of 5 records have no field" in caplog.text


def test_the_fields_name_may_occur_elsewhere(model, data, out):
    data.write_text('{"text": "perplexity", "meta": {"perplexity": 1}}\n')
    assert filter_documents(model, data, out) == (1, 1)


def test_mistaken_paths_and_bounds_are_refused(model, data, out, tmp_path):
    for source, output, message in [
        (data, data, "is one of the inputs"),
        (data, tmp_path, "is one of the inputs"),
        (tmp_path, tmp_path / "kept", "within the input"),
        ([data, data], tmp_path / "kept", "written twice"),
        ([data, data], out, "go to a folder"),
        (data, tmp_path / "out.parquet", "keeps the format"),
        (data, tmp_path / "m.arpa", "keeps the format"),
        (tmp_path / "m.arpa", out, "reads JSON Lines and Parquet"),
        (data, tmp_path / "absent/out.jsonl", "no folder"),
    ]:
        with pytest.raises(BurstlmError, match=message):
            filter_documents(model, source, output)
    with pytest.raises(BurstlmError, match="max perplexity is 2"):
        filter_documents(model, data, out, min_perplexity=3, max_perplexity=2)
    with pytest.raises(BurstlmError, match="no field 'body'"):
        filter_documents(model, data, out, reading=Reading(text_field="body"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "m.arpa"]


@pytest.mark.parametrize("group_bytes", [1, 1 << 26])
def test_parquet_keeps_its_columns(model, tmp_path, group_bytes, monkeypatch):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(parquet_filter, "_ROW_GROUP_BYTES", group_bytes)
    monkeypatch.setattr(parquet_filter, "_MOST_BATCH_ROWS", 2)
    columns = {
        "when": arrow.array(range(5), arrow.timestamp("ns", "UTC")),
        "text": TEXTS,
        "page": [{"body": text, "tags": [b"\xff"]} for text in TEXTS],
        "kind": arrow.array("xyxyx").dictionary_encode(),
    }
    source, out = tmp_path / "in.parquet", tmp_path / "out.parquet"
    parquet.write_table(arrow.table(columns, metadata={"by": "us"}), source, compression="zstd")
    table = parquet.read_table(source)
    for field in ["text", "page.body"]:
        assert filter_documents(model, source, out, reading=Reading(text_field=field)) == (5, 5)
        found = parquet.read_table(out)
        assert found["perplexity"].to_pylist() == approx(PERPLEXITIES, abs=1e-4)
        assert found.drop_columns("perplexity").equals(table, check_metadata=True)
    assert parquet.read_metadata(out).row_group(0).column(0).compression == "ZSTD"
    with pytest.raises(BurstlmError, match="already has a field"):
        filter_documents(model, out, tmp_path / "again.parquet")
    for field in ["body", "page.title"]:
        with pytest.raises(BurstlmError, match=f"no field '{field}'"):
            filter_documents(model, source, out, reading=Reading(text_field=field))
    assert filter_documents(model, source, out, max_perplexity=4, field=None) == (5, 2)
    assert parquet.read_table(out)["text"].to_pylist() == TEXTS[:2]
    filter_documents(model, source, out, max_perplexity=1, field=None)
    assert filter_documents(model, out, tmp_path / "empty.parquet") == (0, 0)
    parquet.write_table(arrow.table({"text": arrow.array([b"\xe9"]).view(arrow.string())}), source)
    with pytest.raises(BurstlmError, match=r"column 'text'.*can't decode"):
        filter_documents(model, source, out)
    source.write_bytes(source.read_bytes()[:-9])
    with pytest.raises(BurstlmError, match="cannot be read as Parquet"):
        filter_documents(model, source, out)


def test_the_command(cli, model, data, out, tmp_path, monkeypatch):
    arpa = tmp_path / "m.arpa"
    assert cli("filter", arpa, data, "-o", out, "--min-perplexity", 3, "--json").json == {
        "read": 5,
        "kept": 2,
    }
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data.read_bytes())))
    piped = cli("filter", arpa, "--max-perplexity", 3, "--no-annotate")
    assert piped.out == '{"id": 0, "text": "a b"}\n'
    assert "Kept 1 of 5 records" in piped.err
    assert "--output" in cli("filter", arpa, data, "--json").err
