"""The outline of an ARPA file: its header, and the lines under each heading."""

import re
from collections.abc import Iterator
from itertools import chain

from burstlm.base.container import MAGIC
from burstlm.base.errors import BurstlmError
from burstlm.ngram.arpa.parsing import BadLine, Lines
from burstlm.ngram.trie import MAX_ORDER
from burstlm.text.decoding import count_lines, decoded

_LONGEST_PREAMBLE = 1 << 20
_DATA = re.compile(rb"^[ \t]*\\data\\[ \t\r]*\n", re.MULTILINE | re.IGNORECASE)
_COUNT = re.compile(rb"\s*ngram\s+(\d{1,18})\s*=\s*(\d{1,18})\s*", re.IGNORECASE)
_HEADING = re.compile(rb"\\(?:(\d{1,18})-grams:|end\\)\s*?\n", re.IGNORECASE)

_FROM_IRSTLM = "in one of IRSTLM's own forms. Make ARPA of it with: compile-lm --text=yes IN OUT"
_OTHER_FORMATS = {
    b"mmap lm http://kheafield.com/code": "a KenLM binary file, which only KenLM can read. "
    "Give the ARPA file that it was built from, or train again from the text",
    b"Trie Language Model": "a Sphinx binary file. Give the ARPA file that it was built from",
    b"SRILM_BINARY_NGRAM": "an SRILM binary file. Make ARPA of it with: ngram -lm IN -write-lm OUT",
    **dict.fromkeys((b"blmt", b"Qblmt", b"iARPA", b"qARPA"), _FROM_IRSTLM),
    MAGIC: "a burstlm model, compressed or piped. Give the plain .blm file",
}


def _blocks(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    try:
        yield from decoded(chunks, name, None)
    except BurstlmError as error:
        cause, _, remedy = str(error).rpartition(". ")
        if "--encoding" not in remedy:
            raise
        # That option is for text, and a model has none.
        raise BurstlmError(
            f"{cause}. If it is ARPA, recode it: iconv -f ITS-ENCODING -t utf-8"
        ) from None


class ArpaFile:
    """Reads once from start to end, so a pipe will do."""

    def __init__(self, chunks: Iterator[bytes], name: str) -> None:
        self.name = name
        head = next(chunks, b"")
        for signature, what in _OTHER_FORMATS.items():
            if head.lstrip(b"\r\n").startswith(signature):
                raise BurstlmError(f"{name} is {what}.")
        self._blocks = _blocks(chain([head], chunks), name)
        self._block, self._position = b"", 0
        self._lines_before = 0
        self._skip_preamble()
        self.counts = self._read_counts()
        """How many n-grams of each length the header promises. Nothing is allocated on its word."""

    def section(self, length: int) -> Iterator[Lines]:
        """The lines under the heading for `length`, a block at a time."""
        heading = _HEADING.match(self._block, self._position)
        if not heading or int(heading[1] or 0) != length:
            if self.counts[length - 1]:
                raise self._misplaced(f"the {self.counts[length - 1]:,} {length}-grams")
            return
        self._advance_to(heading.end())
        while self._has_more():
            stop = self._next_heading()
            text = self._block[self._position : stop]
            line = self._line
            self._advance_to(stop)
            yield Lines(text, line)
            if stop < len(self._block):
                self._advance_to(self._block.index(b"\\", stop))
                return

    def require_count(self, length: int, found: int) -> None:
        """Call at the end of a section."""
        promised = f"the header promises {self.counts[length - 1]:,} {length}-grams"
        if found < self.counts[length - 1] and not self._has_more():
            raise self._error(f"{promised} but the file ends after {found:,}. Copy it again")
        if found != self.counts[length - 1]:
            raise self._error(
                f"{promised} but {found:,} are listed. Copy it again or, if lines were added or "
                f"deleted on purpose, put 'ngram {length}={found}' in the header"
            )

    def require_end(self) -> None:
        heading = _HEADING.match(self._block, self._position)
        if not heading or heading[1]:
            raise self._misplaced("\\end\\")
        for _ in self._blocks:  # A compressed file's checksum comes last.
            pass

    def explain(self, bad: BadLine) -> BurstlmError:
        line = bad.number
        if line == self._line - 1 and not self._has_more():
            return self._error("the file ends in the middle of an n-gram. Copy it again", line)
        return self._error(bad.cause, line)

    @property
    def _line(self) -> int:
        return self._lines_before + 1

    def _advance_to(self, position: int) -> None:
        self._lines_before += count_lines(self._block[self._position : position])
        self._position = position

    def _has_more(self) -> bool:
        if self._position == len(self._block):
            self._block, self._position = next(self._blocks, b""), 0
        return bool(self._block)

    def _next_heading(self) -> int:
        """Where the block's next line that is a heading starts, or else where the block ends."""
        block, found = self._block, self._position - 1
        while (found := block.find(b"\\", found + 1)) >= 0:
            if _HEADING.match(block, found):
                start = block.rfind(b"\n", 0, found) + 1
                if not block[start:found].strip():
                    return start
        return len(block)

    def _skip_preamble(self) -> None:
        skipped = 0
        while skipped < _LONGEST_PREAMBLE and self._has_more():
            if data := _DATA.search(self._block):
                self._advance_to(data.end())
                return
            skipped += len(self._block)
            self._advance_to(len(self._block))
        raise BurstlmError(
            f"{self.name} is not a model: it is neither a .blm file nor ARPA, which starts with "
            "a \\data\\ line. To make a model from text, use train."
        )

    def _read_counts(self) -> list[int]:
        counts: list[int] = []
        while self._has_more():
            stop = self._block.index(b"\n", self._position) + 1
            line = self._block[self._position : stop]
            if counts and _HEADING.match(line.lstrip()):
                self._advance_to(stop - len(line.lstrip()))
                return counts
            if line.strip():
                count = _COUNT.fullmatch(line)
                if not count or int(count[1]) != len(counts) + 1:
                    heading = " or '\\1-grams:'" if counts else ""
                    raise self._error(
                        f"expected 'ngram {len(counts) + 1}=COUNT'{heading}. Correct the header, "
                        "or copy the file again"
                    )
                if len(counts) == MAX_ORDER:
                    raise self._error(f"the highest order is {MAX_ORDER}. Export a lower one")
                counts.append(int(count[2]))
            self._advance_to(stop)
        raise self._error("the file ends inside its header. Copy it again")

    def _misplaced(self, expected: str) -> BurstlmError:
        if not self._has_more():
            return self._error(f"the file ends before {expected}. Copy it again")
        return self._error(
            f"by the header, {expected} should come here. Correct the header, or copy it again"
        )

    def _error(self, cause: str, line: int | None = None) -> BurstlmError:
        line = line or self._line - (not self._has_more())
        return BurstlmError(f"{self.name}, line {line}: {cause}.")
