"""A text as ids."""

from dataclasses import dataclass

from burstlm.base.arrays import Ids, Indexes
from burstlm.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    tokens: Ids
    """Each sentence's words and then END. BEGIN is implied, at the start and after each END."""
    document_starts: Indexes
    """Where each document starts in `tokens`, and where the last ends. None is empty."""
    paragraph_starts: Indexes
    """The same for paragraphs. Every document starts one."""
