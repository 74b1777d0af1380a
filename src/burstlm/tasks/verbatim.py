"""A file's text, read so that it can be written again byte for byte."""

import codecs

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.text.decoding import byte_chunks, decoded, marked_encoding, name_of
from burstlm.text.reading import Reading

_BIG_ENDIAN = (codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def read_verbatim(path: PathLike, reading: Reading) -> tuple[str, str]:
    """The text, with its line ends and any byte-order mark, and the encoding that restores it."""
    data = b"".join(byte_chunks(path))
    all(decoded(iter([data]), name_of(path), reading.encoding))  # It explains whatever is not text.
    encoding = codecs.lookup(marked_encoding(data) or reading.encoding or "utf-8").name
    if encoding in ("utf-16", "utf-32"):
        encoding += "-be" if data.startswith(_BIG_ENDIAN) else "-le"
    encoding = encoding.removesuffix("-sig")
    return data.decode(encoding), encoding


def encoded(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise BurstlmError(
            f"A correction has {text[error.start]!r}, which {encoding} lacks. "
            "Save the file as UTF-8."
        ) from None
