"""The best path through word alternatives, as in Nitrogen (Langkilde and Knight 1998)."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from burstlm.base.errors import BurstlmError
from burstlm.decode.decoder import Beam
from burstlm.model import Model
from burstlm.tasks.transcript import Transcript

Slot: TypeAlias = str | Sequence[str] | Mapping[str, float]
"""Fixed words, alternatives, or alternatives with log10 scores of their own."""
Template: TypeAlias = str | Sequence[Slot]

_GROUP = re.compile(r"\{([^{}]*)\}")
_UNIT = re.compile(r"(?:\{[^{}]*\}|[^\s{}])+")
_MOST_IN_UNIT = 10_000
_PLAIN_BEAM, _ADAPTIVE_BEAM = Beam(1000, math.inf), Beam(16, 5.0)


class BestPath(NamedTuple):
    text: str
    score: float
    """log10 P(text), plus the alternatives' own scores and the bonus for each word."""


def best_path(
    model: Model, template: Template, *, before: str = "", word_bonus: float = 0.0
) -> BestPath:
    """`template` is a sentence like "She {eat|eats} {a|an|} apple{|s}", or a list of slots."""
    return next(best_paths(model, [template], before=before, word_bonus=word_bonus))


def best_paths(
    model: Model, templates: Iterable[Template], *, before: str = "", word_bonus: float = 0.0
) -> Iterator[BestPath]:
    """For the sentences of one document, which follow those of `before`."""
    if model.tokenizer.kind == "chars":
        raise BurstlmError(
            "Choosing among words needs a model of words, and this is of characters."
        )
    if isinstance(templates, str):
        raise BurstlmError("best_paths takes a list of templates. For one, use best_path.")
    if not math.isfinite(word_bonus):
        raise BurstlmError(f"The word bonus is {word_bonus}. Give a finite number.")
    transcript, beam = Transcript(model, static=False), _PLAIN_BEAM
    for template in templates:
        if before.strip():
            transcript.accept(before)
            beam = _ADAPTIVE_BEAM if model.adaptive else beam
        lattice = [
            [
                transcript.option(text, score + word_bonus * len(text.split()))
                for text, score in _scored(slot).items()
            ]
            for slot in (_slots(template) if isinstance(template, str) else template)
        ]
        path = transcript.decoder.best([*lattice, [transcript.option("", ends=True)]], beam)
        before = " ".join(" ".join(option.text for option in path.options).split())
        yield BestPath(before, path.score)


def _scored(slot: Slot) -> Mapping[str, float]:
    texts = [slot] if isinstance(slot, str) else slot
    scored = texts if isinstance(texts, Mapping) else dict.fromkeys(texts, 0.0)
    if not scored or not all(
        isinstance(text, str) and math.isfinite(scored[text]) for text in scored
    ):
        raise BurstlmError(f"{slot!r} is not a slot. Give one text or more, with finite scores.")
    return scored


def _slots(template: str) -> Iterator[list[str]]:
    """A slot for each run with no space outside its braces."""
    if _UNIT.sub("", template).strip():
        raise BurstlmError(
            f"The braces in {template[:80]!r} do not pair up. Write {{a|b}}, and do not nest."
        )
    for unit in _UNIT.findall(template):
        parts = [p.split("|") if n % 2 else [p] for n, p in enumerate(_GROUP.split(unit))]
        if math.prod(map(len, parts)) > _MOST_IN_UNIT:
            raise BurstlmError(
                f"{unit[:80]!r} has over {_MOST_IN_UNIT:,} forms. Put spaces between its groups."
            )
        yield list(map("".join, product(*parts)))
