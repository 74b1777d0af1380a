"""Training on part of a corpus, as `train` would on a file that held only that part."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import xxhash

from burstlm.model import Model, read_text
from burstlm.text.corpus import Corpus
from burstlm.text.parts import spelled, verbatim
from burstlm.text.reading import Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer
from burstlm.training import train


@dataclass(frozen=True)
class Recipe:
    tokenizer: Tokenizer
    reading: Reading
    options: Mapping[str, Any]
    """More arguments for `train`."""

    @classmethod
    def of(cls, tokens: Kind | Tokenizer, reading: Reading, options: Mapping[str, Any]) -> "Recipe":
        if isinstance(options.get("vocabulary"), Iterator):  # Every part must get all of it.
            options = {**options, "vocabulary": list(options["vocabulary"])}
        return cls(Tokenizer(tokens) if isinstance(tokens, str) else tokens, reading, options)

    def read(self, source: Source, purpose: str = "corpus") -> Corpus:
        return read_text(source, self.tokenizer, self.reading, purpose=purpose)

    def train(self, part: Corpus) -> Model:
        dev = self._dev and spelled(self._dev)
        options = {**self.options, "dev": dev, "tokens": verbatim(self.tokenizer)}
        model = train(spelled(part), **options)
        return model.with_tokenizer(self.tokenizer)

    @cached_property
    def _dev(self) -> Corpus | None:
        source = self.options.get("dev")
        return None if source is None else self.read(source, "dev text")


def digest(*parts: object) -> str:
    """One checksum for several."""
    return xxhash.xxh3_64_hexdigest(repr(parts).encode())
