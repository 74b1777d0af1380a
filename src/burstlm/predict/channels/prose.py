"""The part of a text that is prose, with every character in its place."""

import re
from typing import NamedTuple

from burstlm.text.characters import NOTHING
from burstlm.text.layout import laid_out
from burstlm.text.spaced import PARAGRAPH_END

_FILLER = "0"  # Whatever has a digit is left alone.
_MARKED_CODE = re.compile(
    r"""^[ \t]*(?P<fence>```|~~~)(?![^\n]*`)(?:.*?^[ \t]*(?P=fence)|.*)
    | <(?P<element>code|pre|script|style)\b(?:.*?</(?P=element)>|.*)
    | </?[a-z][\w-]*(?:\s[^<>\n=]*=[^<>\n]*)?/?>
    | (?<!`)`[^`\n]+`(?!`)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_CODE_SIGN = re.compile(
    r"""\w\((?!e?s\)) | [\w\s\])][-+:!=]?=[\w\s"'\[({] | && | \|\| | \s--?[a-z] | [{}]\s*$
    | ^\s*(?:\$\s|>>>|\#include|(?:from\s\S+\s)?import\s\S+(?:\sas\s\S+)?\s*$)""",
    re.VERBOSE,
)
_SENTENCE_OPENING = re.compile(r"""\W*(?:\d+\W+)?[^\W\d_a-z][^\W\d_]*[\s,'’]""")
_INDENTS = ("    ", "\t")
_UNMARKED = bytes.maketrans(bytes([PARAGRAPH_END, NOTHING]), b"\n-")


class Prose(NamedTuple):
    text: str
    """As long as the original. Code is blotted out, and hard wraps are spaces."""
    code_words: set[str]


def prose_of(text: str) -> Prose:
    code: list[str] = []

    def blotted(written: str) -> str:
        code.append(written)
        return re.sub(r"[^\n]", _FILLER, written)

    text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", " ")
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    lines = _MARKED_CODE.sub(lambda match: blotted(match[0]), text).split("\n")
    block_may_start = len(lines) > 1
    for number, line in enumerate(lines):
        looks_like_code = (block_may_start and line.startswith(_INDENTS)) or _CODE_SIGN.search(line)
        if is_code := bool(looks_like_code and line.strip() and not _SENTENCE_OPENING.match(line)):
            lines[number] = blotted(line)
        block_may_start = is_code or line.rstrip()[-1:] in ("", ":")
    unwrapped = laid_out("\n".join([*lines, ""]).encode(), PARAGRAPH_END, unwrap=True)
    words = set(re.findall(r"[^\W\d_]+", " ".join(code).lower()))
    return Prose(unwrapped[:-1].translate(_UNMARKED).decode(), words)
