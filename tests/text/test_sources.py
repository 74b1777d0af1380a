import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile

import pytest

from burstlm.base.container import MAGIC
from burstlm.base.errors import BurstlmError
from burstlm.text import decoding
from burstlm.text.corpus import read_corpus
from burstlm.text.sources import Reading, read_lines
from burstlm.text.tokenizer import Tokenizer

TEXT = "café au lait\n\nसही 😀\n"
TEXTS = ['a, "b"', "", "é\nd"]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def lines(source, **settings):
    return [line for batch in read_lines(source, Reading(**settings)) for line in batch]


@pytest.mark.parametrize("block_bytes", [20, 1000])
@pytest.mark.parametrize(
    "content",
    [
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")),
        f"\ufeff{TEXT}".encode("utf-16-be"),
        *(module.compress(TEXT.encode()) for module in (gzip, bz2, lzma)),
    ],
    ids=range(10),
)
def test_plain_text_however_saved(saved, monkeypatch, content, block_bytes):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block_bytes)
    assert lines(saved("a.txt", content)) == TEXT.splitlines()


def test_legacy_encoding_is_named_not_guessed(saved):
    path = saved("a.txt", "a\ncafé\n".encode("cp1252"))
    with pytest.raises(BurstlmError, match=r"a\.txt, line 2.*--encoding"):
        lines(path)
    assert lines(path, encoding="cp1252") == ["a", "café"]


def test_an_encoding_for_other_files_does_not_garble_utf8(saved):
    with pytest.raises(BurstlmError, match=r"b\.txt is UTF-8"):
        lines(saved("b.txt", "café".encode()), encoding="cp1252")
    assert lines(saved("c.txt", b"cafe"), encoding="cp1252") == ["cafe"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "a, \\"b\\""}\n\n{"text": null}\r\n{"Text": "é\\nd"}'),
        ("a.json", '[\n {"text": "a, \\"b\\""},\n {}, {"text": "é\\nd"}]'),
        ("a.csv", 'id,text\n1,"a, ""b"""\n2,\n3,"é\nd"\n'),
        ("A.CSV", 'My texts;\n\nID; Text \r\n1;"a, ""b"""\r\n;\r\n2;\r\n3;"é\r\nd"'),
        ("a.csv", 'id,text\r1,"a, ""b"""\r2,\r3,"é\nd"\r'),
        ("a.tsv", 'text\tid\n"a, ""b"""\t1\n\t2\n"é\nd"\t3\n'),
        ("a.csv.gz", gzip.compress('id,text\n1,"a, ""b"""\n2\n3,"é\nd"\n'.encode())),
        ("a.csv", 'id, text\n1, "a, ""b"""\n2, \n3, "é\nd"\n'),
        ("a.csv", 'Text\n\nid,text\n1,"a, ""b"""\n2,\n3,"é\nd"\n'),
        ("a.json", '["a, \\"b\\"", "", "é\\nd"]'),
    ],
    ids=range(10),
)
def test_records(saved, name, content):
    assert lines(saved(name, content)) == TEXTS


@pytest.mark.parametrize(
    ("content", "expected"),
    [("type,text\ntext,a\n", ["a"]), ("text\ncall, text, write\n", ["call, text, write"])],
)
def test_a_row_that_says_text_is_not_the_header(saved, content, expected):
    assert lines(saved("a.csv", content)) == expected


@pytest.mark.parametrize(
    ("form", "content"),
    [("jsonl", '{"id": 1, "text": "a"}\n'), ("csv", "id,Text\n1,a\n"), ("tsv", "text\tid\na\t1\n")],
)
def test_records_under_another_name_are_not_taken_for_prose(saved, form, content):
    path = saved("part-00", content)
    for read in (lines, lambda path: read_corpus(path, Tokenizer())):
        with pytest.raises(BurstlmError, match=f"--format {form} or"):
            read(path)
    assert lines(path, format=form) == ["a"]
    assert lines(path, format="text") == content.splitlines()


def test_old_macintosh_line_ends_after_a_long_paragraph(saved):
    assert lines(saved("a.txt", "word " * 2000 + "\rb\rc\r"))[1:] == ["b", "c"]


def test_parquet(tmp_path):
    parquet, arrow = pytest.importorskip("pyarrow.parquet"), pytest.importorskip("pyarrow")
    path = tmp_path / "a.parquet"
    parquet.write_table(arrow.table({"id": [7, 8, 9], "body": [TEXTS[0], None, TEXTS[2]]}), path)
    assert lines(path, text_field="body") == TEXTS
    assert read_corpus(path, Tokenizer(), Reading(text_field="body")).document_name(1) == "9"
    with pytest.raises(BurstlmError, match=r"--text-field.*'body'"):
        lines(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(BurstlmError, match="cannot be read as Parquet"):
        lines(path)


def test_tsv_with_bare_quotation_marks(saved):
    path = saved("a.tsv", 'id\ttext\n1\t"Go," he said\n2\t"never closed\n3\tc\n')
    assert lines(path) == ['"Go," he said', '"never closed', "c"]


def test_nested_field_and_half_an_emoji(saved):
    path = saved("a.jsonl", '{"post": {"body": "a\\ud83d"}}')
    corpus = read_corpus(path, Tokenizer(), Reading(text_field="post.body"))
    assert corpus.vocabulary.words[3:] == ["a", "\ufffd"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.blm", MAGIC + bytes(99), "is a burstlm model"),
        ("a.gz", gzip.compress(b"\n\\data\\\nngram 1=3\n"), "is an ARPA model"),
        ("a.bin", b"mmap lm http://kheafield.com/code format version 5\n\0", "is a KenLM model"),
        ("a.txt", "café".encode("utf-16-le"), "line 1.*utf-16-le"),
        ("a.txt", "a\n日本語".encode("iso2022_jp"), "line 2.*--encoding iso2022_jp"),
        ("a.rtf", rb"{\rtf1\ansi caf\'e9}", "rich text.*Save it as plain text"),
        ("a.tar.gz", gzip.compress(tarfile.TarInfo("a.txt").tobuf()), "tar archive.*Unpack"),
        ("a.gz", gzip.compress(TEXT.encode())[:-12], "could not be decompressed"),
        ("a.gz", gzip.compress(TEXT.encode())[:10] + 40 * b"\xff", "could not be decompressed"),
        ("a.xz", lzma.compress(b"a")[:20] + bytes(40), "could not be decompressed"),
        ("a.zst", b"\x28\xb5\x2f\xfd" + 40 * b"\xff", "could not be decompressed"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2: this is not a JSON record"),
        ("a.jsonl", '{"body": "a"}', "--text-field.*'body'"),
        ("a.jsonl", '{"text": "a"}\n{"text": {}}', "record 2: the text is of type dict"),
        ("a.csv", "Title\nid,body\n1,a\n", "--text-field.*'id', 'body'"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3.*3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2"),
    ],
    ids=range(17),
)
def test_bad_files(saved, name, content, message):
    with pytest.raises(BurstlmError, match=message):
        read_corpus(saved(name, content), Tokenizer())


def test_folder(saved, tmp_path, caplog):
    for name in "b.txt", "a/z", ".hidden", ".git/c.txt":
        saved(name, name)
    saved("c.png", b"\x89PNG\0")
    saved("d.txt", "wide".encode("utf-16"))
    assert lines(tmp_path) == ["a/z", "b.txt", "wide"]
    assert ".git, .hidden, c.png" in caplog.text


def test_python_documents(saved):
    path = saved("a.txt", "file")
    source = ["a", path, ["b c", "d"], [["e", "f"], ["g"]], {"text": "h"}, float("nan")]
    assert lines(iter(source)) == ["a", "file", "b c\nd", "e f\ng", "h", ""]
    for ambiguous, message in [
        ([str(path)], "name of a file"),
        ([str(path.parent)], "name of a file or folder"),
        ([["a", "b"]], "tokens or lines"),
        ("some text", "put it in a list"),
        (5, "cannot be"),
    ]:
        with pytest.raises(BurstlmError, match=message):
            lines(ambiguous)


@pytest.mark.parametrize(
    ("form", "first", "second"),
    [("text", b"a\n", b"b\n"), ("jsonl", b'"a"\n', b'"b"\n'), ("csv", b"text\na\n", b"b\n")],
)
def test_a_pipe_is_answered_before_it_closes(monkeypatch, form, first, second):
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as incoming, os.fdopen(writer, "wb", 0) as outgoing:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(incoming))
        batches = read_lines("-", Reading(format=form))
        outgoing.write(first)
        assert next(batches) == ["a"]
        outgoing.write(second)
        assert next(batches) == ["b"]


@pytest.mark.parametrize("setting", ["documents", "encoding", "format"])
def test_bad_settings(setting):
    with pytest.raises(BurstlmError, match="nonsense"):
        Reading(**{setting: "nonsense"})


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.txt", b"\xef\xbb\xbf\n<!-- saved -->\n<!DOCTYPE html>\n<p>Hi", "a web page"),
        ("a", b'<HTML lang="en">Hi', "a web page"),
        ("a.htm", b"<p>Hi</p>", "a file of tags"),
        ("a.rss", b'<?xml version="1.0"?>', "an XML file"),
        ("a.srt", b"1\r\n00:00:01,000 --> 00:00:02,000\r\nHi", "a file of subtitles"),
        ("a.vtt", b"WEBVTT\n\nHi", "a file of subtitles"),
    ],
)
def test_markup_is_not_taken_for_prose(saved, name, content, kind):
    path = saved(name, content)
    for source in path, path.parent:
        with pytest.raises(BurstlmError, match=f"{name} is {kind}.*--format text"):
            lines(source)
    assert lines(path, format="text")


@pytest.mark.parametrize("line", ["<s> a b </s>", "<unk> a", "<script> is a tag", "12 said <html>"])
def test_prose_may_have_tags_in_it(saved, line):
    assert lines(saved("a.txt", line.encode())) == [line]
