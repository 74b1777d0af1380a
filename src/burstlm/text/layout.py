"""What line ends and blank lines mean in a document."""

import numpy as np

from burstlm.base.arrays import Bytes
from burstlm.base.kernel import kernel
from burstlm.text.spaced import DOCUMENT_END, is_space

_LINE_END = ord("\n")


def with_blank_lines_marked(data: bytes, mark: int) -> bytes:
    """Put `mark` in place of the line end of each blank line."""
    marked = np.frombuffer(data, np.uint8).copy()
    _mark_blank_lines(marked, mark)
    return marked.tobytes()


@kernel
def _mark_blank_lines(text: Bytes, mark: int) -> None:
    for position in range(len(text)):
        if text[position] == _LINE_END:
            before = position - 1
            while before >= 0 and text[before] != _LINE_END and is_space(text[before]):
                before -= 1
            if before < 0 or text[before] in (_LINE_END, mark, DOCUMENT_END):
                text[position] = mark
