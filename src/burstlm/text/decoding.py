"""From a file, compressed or not and in any encoding, to blocks of clean UTF-8."""

import codecs
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import Any

import numpy as np

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import Advance
from burstlm.base.urls import as_path

STANDARD_INPUT = "-"
BLOCK_BYTES = 1 << 20
LONGEST_LINE = 1 << 28

_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", *(b"BZh%d" % n for n in range(10)))
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def name_of(path: PathLike) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def utf8(text: str) -> bytes:
    """Half a surrogate pair, as left by cutting an emoji in two, becomes U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    except AttributeError:
        raise BurstlmError(
            f"A text is of type {type(text).__name__}. Give a str: join a list of words with "
            'spaces, and write "" for a missing text.'
        ) from None


def joined_utf8(texts: Sequence[str], end: bytes) -> bytes:
    """The texts, each followed by `end`."""
    try:
        return end.join([*map(str.encode, texts), b""])
    except (UnicodeEncodeError, TypeError):
        return end.join([*map(utf8, texts), b""])


def count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """The decompressed content of a file, or of standard input for "-"."""
    with _open_stored(path) as stored, _decompressed(stored, path) as file:
        yield file


def utf8_blocks(
    path: PathLike, encoding: str | None = None, advance: Advance | None = None
) -> Iterator[bytes]:
    """A file as valid UTF-8, in blocks of whole lines that each end in "\\n".

    `advance` is told of the stored bytes read.
    """
    return decoded(byte_chunks(path, advance), name_of(path), encoding)


def byte_chunks(
    path: PathLike, advance: Advance | None = None, prompt: bool = False
) -> Iterator[bytes]:
    """Decompressed bytes. With `prompt`, whatever a pipe or terminal holds is passed on at once."""
    with _open_stored(path) as stored, _decompressed(stored, path) as file:
        read = file.read1 if prompt and file is stored and not is_stored(path) else file.read
        done = 0
        while chunk := read(BLOCK_BYTES):
            if advance:
                position = stored.tell() if stored.seekable() else done + len(chunk)
                advance(position - done)
                done = position
            yield chunk


def is_stored(path: PathLike) -> bool:
    """Not a pipe, which only this process could read, and only once."""
    return os.fspath(path) != STANDARD_INPUT and as_path(path).is_file()


def is_compressed(head: bytes) -> bool:
    return head.startswith(_COMPRESSED)


def marked_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark declares."""
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if head.startswith(mark)), None)


def decoded(chunks: Iterator[bytes], name: str, encoding: str | None) -> Iterator[bytes]:
    """`utf8_blocks` of bytes from anywhere."""
    head = next(chunks, b"")
    encoding = codecs.lookup(marked_encoding(head) or encoding or "utf-8").name
    chunks = chain([head], chunks)
    if encoding != "utf-8":
        _refuse_utf8(head, name, encoding)
        chunks = _recoded(chunks, name, encoding)
    lines = 0
    for block in _whole_lines(chunks, name):
        _refuse_wide_or_shifted(block, name, lines)
        if not block.isascii():
            # Files joined end to end have a byte-order mark at the start of later lines too.
            if b"\xef" in block:
                block = block.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
            try:
                block.decode()
            except UnicodeDecodeError as error:
                raise _undecodable(name, lines, error, "UTF-8") from None
        lines += count_lines(block)
        yield block


def _refuse_wide_or_shifted(block: bytes, name: str, lines: int) -> None:
    """These can be valid UTF-8, which would read them as nonsense."""
    if (place := block.find(0)) >= 0:
        cause = "a zero byte, which is not text"
        remedy = "Remove it or, if the file is UTF-16, give --encoding utf-16-le or utf-16-be"
    elif b"\x1b" in block and (place := block.find(b"\x1b$")) >= 0:
        cause, remedy = "an ISO-2022 escape", "Give --encoding iso2022_jp, or whichever it is"
    else:
        return
    line = lines + count_lines(block[:place]) + 1
    raise BurstlmError(f"{name}, line {line}: there is {cause}. {remedy}.")


def _refuse_utf8(head: bytes, name: str, encoding: str) -> None:
    """An encoding given for a folder's old files would garble its new ones, with no error."""
    if not head.isascii() and b"\0" not in head:
        with suppress(UnicodeDecodeError):
            if not codecs.utf_8_decode(head)[0].isascii():
                raise BurstlmError(
                    f"{name} is UTF-8, which {encoding} would garble. Drop --encoding, and save "
                    "any files that need it as UTF-8."
                )


def _recoded(chunks: Iterator[bytes], name: str, encoding: str) -> Iterator[bytes]:
    lines = 0
    try:
        for text in codecs.iterdecode(chunks, encoding):
            lines += text.count("\n")
            yield utf8(text)
    except UnicodeDecodeError as error:
        raise _undecodable(name, lines, error, encoding) from None
    except UnicodeError as error:
        raise BurstlmError(f"{name}: {error}. Give another --encoding.") from None


def _whole_lines(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    head = next(chunks, b"")
    # A "\r" alone ends lines only where that is the rule, so that other tools count as we do.
    returns = head.count(b"\r", 0, -1) if b"\r" in head else 0
    old_macintosh = returns and returns > head.count(b"\n") + head.count(b"\r\n")
    parts: list[bytes | memoryview] = []
    waiting = 0
    for chunk in chain([head], chunks):
        if old_macintosh:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if cut := chunk.rfind(b"\n") + 1:
            block = b"".join([*parts, memoryview(chunk)[:cut]])
            yield block.replace(b"\r\n", b"\n") if b"\r" in block else block
            parts, waiting = [], 0
        parts.append(chunk[cut:])
        waiting += len(chunk) - cut
        if waiting > LONGEST_LINE:
            raise BurstlmError(f"{name} has a line of over {LONGEST_LINE >> 20} MB. Break it up.")
    if (rest := b"".join(parts)) not in (b"", codecs.BOM_UTF8):
        yield rest.removesuffix(b"\r") + b"\n"


def _undecodable(name: str, lines: int, error: UnicodeDecodeError, encoding: str) -> BurstlmError:
    line = lines + count_lines(error.object[: error.start]) + 1
    return BurstlmError(
        f"{name}, line {line}: byte 0x{error.object[error.start]:02X} is not {encoding}. "
        "Save the file as UTF-8 or, if all the files are in one encoding, name it with --encoding "
        "(cp1252 is usual for Western Windows text)."
    )


@contextmanager
def _open_stored(path: PathLike) -> Iterator[io.BufferedReader]:
    with ExitStack() as stack:
        try:
            file: Any = (
                sys.stdin.buffer
                if str(path) == STANDARD_INPUT
                else stack.enter_context(as_path(path).open("rb"))
            )
        except OSError as error:
            raise BurstlmError(
                f"{path}: {error.strerror or 'it cannot be opened'}. Check the path."
            ) from error
        if not hasattr(file, "peek"):
            file = io.BufferedReader(file)
            stack.callback(file.detach)
        yield file


@contextmanager
def _decompressed(stored: io.BufferedReader, path: PathLike) -> Iterator[Any]:
    if not is_compressed(stored.peek(6)):
        yield stored
        return
    from xopen import xopen

    try:
        with xopen(stored, "rb", threads=0) as file:
            yield file
    except Exception as error:
        # Each of xopen's back ends has an error class of its own, derived from nothing narrower.
        if not isinstance(error, OSError | EOFError) and type(error).__base__ is not Exception:
            raise
        raise BurstlmError(
            f"{name_of(path)} could not be decompressed: {error}. Copy it again."
        ) from error
