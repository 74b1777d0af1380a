"""A corpus as a stream: blocks of spaced text for training, or lines for scoring."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from burstlm.base import threads
from burstlm.base.errors import BurstlmError
from burstlm.base.messages import Advance, notify, progress
from burstlm.text.decoding import BLOCK_BYTES, LONGEST_LINE, joined_utf8
from burstlm.text.fields import USUAL_FIELD, matching
from burstlm.text.inputs import Source, TextFile, inputs_of
from burstlm.text.layout import laid_out
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.records import file_records, given_records
from burstlm.text.spaced import DOCUMENT_END, PARAGRAPH_END
from burstlm.text.tokenizer import Tokenizer

__all__ = ["Origin", "RawBlock", "Reading", "Source", "raw_blocks", "read_lines", "spaced_blocks"]

_END = bytes([DOCUMENT_END])
# Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED_RUN = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff]{6,}"
_JSON_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*["\[{\dtfn-]')
_HEADER_ROW = re.compile(r'[\w"]*([,;\t][\w"]+)+')
_MARKUP = re.compile(
    rb"(?P<html> (<!--.*?-->\s*)? <(!doctype\s+html | (html|head|body)[\s>]) )"
    rb"| (?P<xml> <\?xml\s )"
    rb"| (?P<times> WEBVTT\s | \d+\s+\d+:\d\d:\d\d[,.]\d+\s-->)",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_MARKUP_KINDS = {"html": "a web page", "xml": "an XML file", "times": "a file of subtitles"}
_MARKUP_NAME = re.compile(r"\.(x?html?|xml)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


class Origin(NamedTuple):
    """A file, or the documents given in Python, for naming the documents that came from it."""

    name: str
    unit: str
    """"file"; "line" or "record", numbered with the empty ones; or "document", without them."""
    ids: list[Any]
    """Each record's own name, if records have them."""


class RawBlock(NamedTuple):
    """Whole lines of UTF-8, with marks after the documents that end among them."""

    text: bytes
    blank_line: int
    """The mark that a blank line stands for."""
    origins: list[tuple[int, Origin]]
    """Each origin that starts here, after how many bytes."""

    def spaced(self, tokenizer: Tokenizer) -> tuple[bytes, list[tuple[int, Origin]]]:
        """The spaced text, and each origin that starts in it, after how many document marks."""
        text = laid_out(self.text, self.blank_line, unwrap=tokenizer.kind == "text")
        origins = []
        marks = counted = 0
        for start, origin in self.origins:
            marks, counted = marks + text.count(_END, counted, start), start
            origins.append((marks, origin))
        return tokenizer.spaced_utf8(text), origins


def spaced_blocks(
    source: Source, tokenizer: Tokenizer, reading: Reading = DEFAULT_READING
) -> Iterator[bytes]:
    """The corpus as spaced text with its marks, in blocks of whole sentences, on all cores."""
    blocks = raw_blocks(source, tokenizer, reading)
    return threads.stream(lambda block: block.spaced(tokenizer)[0], blocks)


def read_lines(source: Source, reading: Reading = DEFAULT_READING) -> Iterator[list[str]]:
    """Batches of every line, blank or not, or of each record's text. A pipe is never waited on."""
    for part in inputs_of(source, reading):
        if not isinstance(part, TextFile):
            yield from (batch.texts for batch in given_records(part, reading) if batch.texts)
        elif part.format == "text":
            for block in _plain_text(part, reading, prompt=True):
                yield block.decode().split("\n")[:-1]
        else:
            batches = file_records(part, reading, prompt=True)
            yield from (batch.texts for batch in batches if batch.texts)


def stored_size(source: Source) -> int | None:
    """The bytes that a corpus takes on disk, if that is quick to tell."""
    listed = isinstance(source, list | tuple)
    paths: Any = source if listed else [source]
    with suppress(TypeError, OSError, ValueError):
        if listed and not all(isinstance(path, Path) for path in paths):
            return None
        if all(Path(path).is_file() for path in paths):
            return sum(Path(path).stat().st_size for path in paths)
    return None


def raw_blocks(
    source: Source, tokenizer: Tokenizer, reading: Reading, named: bool = True
) -> Iterator[RawBlock]:
    """The corpus before tokenizing. Small files share a block."""
    with progress("Reading", stored_size(source)) as advance:
        pieces = chain.from_iterable(
            _plain_blocks(part, tokenizer, reading, advance)
            if isinstance(part, TextFile) and part.format == "text"
            else _record_blocks(part, reading, advance, named)
            for part in inputs_of(source, reading)
        )
        needs_spaces = tokenizer.kind != "chars"
        for block in _gathered(pieces):
            if needs_spaces and _is_unspaced(block.text):
                needs_spaces = False
                notify(
                    "Some of this text has no spaces between its words, so whole phrases will "
                    "be tokens. Use --tokens chars, or put spaces between the words first."
                )
            yield block


def _gathered(pieces: Iterator[RawBlock]) -> Iterator[RawBlock]:
    texts: list[bytes] = []
    origins: list[tuple[int, Origin]] = []
    size = blank_line = 0
    for piece in pieces:
        full = size >= BLOCK_BYTES // 2 and piece.text != _END
        if texts and (full or piece.blank_line != blank_line):
            yield RawBlock(b"".join(texts), blank_line, origins)
            texts, origins, size = [], [], 0
        texts.append(piece.text)
        origins += [(size + start, origin) for start, origin in piece.origins]
        size, blank_line = size + len(piece.text), piece.blank_line
    if texts:
        yield RawBlock(b"".join(texts), blank_line, origins)


def _is_unspaced(text: bytes) -> bool:
    middle = len(text) // 2
    if (sample := text[max(middle - 4096, 0) : middle + 4096]).isascii():
        return False
    chars = sample.decode(errors="ignore")
    return 3 * sum(map(len, re.findall(_UNSPACED_RUN, chars))) > len(chars)


def _plain_text(
    file: TextFile, reading: Reading, advance: Advance | None = None, prompt: bool = False
) -> Iterator[bytes]:
    blocks = file.blocks(reading.encoding, advance, prompt)
    head = next(blocks, b"")
    if not reading.format:
        _refuse_records(head[:1024], file, reading)
        _refuse_markup(head[:1024].lstrip(), file)
    return chain([head], blocks) if head else blocks


def _refuse_records(start: bytes, file: TextFile, reading: Reading) -> None:
    """Records from a pipe, or under a name that does not tell, must not be taken for prose."""
    line = start.partition(b"\n")[0].decode(errors="ignore")
    names = re.findall(r"\w+", line) if _HEADER_ROW.fullmatch(line) else []
    is_table = matching(reading.text_field or USUAL_FIELD, names)
    if is_table or _JSON_RECORD.match(line):
        likely = ("tsv" if "\t" in line else "csv") if is_table else "jsonl"
        raise BurstlmError(
            f"{file.name} starts like a file of records. "
            f"Give --format {likely} or, to read it as it stands, --format text."
        )


def _refuse_markup(start: bytes, file: TextFile) -> None:
    """Tags, scripts and times would be counted as words."""
    if found := _MARKUP.match(start):
        kind = _MARKUP_KINDS[str(found.lastgroup)]
    elif start.startswith(b"<") and _MARKUP_NAME.search(file.name):
        kind = "a file of tags"
    else:
        return
    raise BurstlmError(
        f"{file.name} is {kind}, whose markup would be read as words. Save its text as plain "
        "text, leave it out or, to read it as it stands, give --format text."
    )


def _whole_paragraphs(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Cut before a blank line or, failing that, where a cut cannot fall on a hard wrap."""
    rest = b""
    for block in blocks:
        rest += block
        if len(rest) >= BLOCK_BYTES // 2:
            cut = rest.rfind(b"\n\n", 1) + 1 or rest.rfind(b".\n") + 2
            cut = cut if cut > len(rest) // 2 else len(rest)
            yield rest[:cut]
            rest = rest[cut:]
    yield rest


def _plain_blocks(
    file: TextFile, tokenizer: Tokenizer, reading: Reading, advance: Advance
) -> Iterator[RawBlock]:
    unit = reading.documents or ("paragraph" if tokenizer.kind == "whitespace" else "file")
    if unit == "record":
        raise BurstlmError(
            f"{file.name} is read as plain text, which has no records. "
            "Give its --format, or another choice of --documents."
        )
    blank_line = DOCUMENT_END if unit == "paragraph" else PARAGRAPH_END
    origins = [(0, Origin(file.name, "document" if unit == "paragraph" else unit, []))]
    blocks = _plain_text(file, reading, advance)
    for block in _whole_paragraphs(blocks) if tokenizer.kind == "text" else blocks:
        yield RawBlock(_by_line(block) if unit == "line" else block, blank_line, origins)
        origins = []
    yield RawBlock(_END, blank_line, origins)


def _record_blocks(
    part: TextFile | Iterator[Any], reading: Reading, advance: Advance, named: bool
) -> Iterator[RawBlock]:
    unit = reading.documents or "record"
    if isinstance(part, TextFile):
        name, batches = part.name, file_records(part, reading, advance)
    else:
        name, batches = "", given_records(part, reading)
        unit = "record" if unit == "file" else unit
    blank_line = DOCUMENT_END if unit == "paragraph" else PARAGRAPH_END
    origin = Origin(name, unit if unit in ("file", "record") else "document", [])
    origins = [(0, origin)]
    done = 0
    for texts, ids in batches:
        if named and unit == "record" and any(name is not None for name in ids):
            origin.ids.extend([None] * (done - len(origin.ids)) + ids)
        done += len(texts)
        block = joined_utf8(texts, b"\n\n" if unit == "file" else b"\n" + _END)
        if len(block) > 2 * LONGEST_LINE:
            raise BurstlmError(
                f"{name or 'The corpus'} has texts of over {LONGEST_LINE >> 19} MB. Break them up."
            )
        yield RawBlock(_by_line(block) if unit == "line" else block, blank_line, origins)
        origins = []
    yield RawBlock(_END, blank_line, origins)


def _by_line(block: bytes) -> bytes:
    return block.replace(b"\n", b"\n" + _END)
