"""N-best lists, from JSON Lines or from Moses' format. docs/rescoring.md describes both."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, TypeAlias

import msgspec

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.text.decoding import name_of
from burstlm.text.reading import DEFAULT_READING
from burstlm.text.sources import read_lines


class Hypothesis(msgspec.Struct):
    text: str
    score: float
    """The first system's log score, in any base. Higher is better."""


class NBest(msgspec.Struct):
    hypotheses: list[Hypothesis]
    reference: str | None = None
    id: str | int | None = None
    document: str | int | None = None


Lists: TypeAlias = PathLike | Iterable[Mapping[str, Any]]
References: TypeAlias = PathLike | Iterable[str]

_FORM = '{"hypotheses": [{"text": "a b", "score": -1.5}, ...], "reference": "a b"}'


def read_lists(source: Lists, references: References | None = None) -> list[NBest]:
    """`references`, one for each list, take the place of the lists' own."""
    if isinstance(source, str | os.PathLike):
        name, lines = name_of(source), _lines(source)
        filled = [(f"{name}, line {n}", line) for n, line in enumerate(lines, 1) if line.strip()]
        is_moses = filled and "|||" in filled[0][1] and not filled[0][1].lstrip().startswith("{")
        lists = list(_moses_lists(filled)) if is_moses else [_checked(*each) for each in filled]
    else:
        name = "The input"
        lists = [_checked(f"List {number}", each) for number, each in enumerate(source, 1)]
    if not lists:
        raise BurstlmError(f"{name} has no n-best lists. Give one a line: {_FORM}")
    if references is not None:
        texts = _lines(references) if isinstance(references, str | os.PathLike) else [*references]
        while len(texts) > len(lists) and not texts[-1].strip():
            texts.pop()
        if len(texts) != len(lists):
            raise BurstlmError(
                f"{name} has {len(lists):,} lists, but there are {len(texts):,} references. "
                "Give one line for each list, in the same order."
            )
        for each, text in zip(lists, texts, strict=True):
            each.reference = text
    return lists


def _lines(path: PathLike) -> list[str]:
    return list(chain.from_iterable(read_lines(path, replace(DEFAULT_READING, format="text"))))


def _checked(place: str, record: str | Mapping[str, Any]) -> NBest:
    try:
        if isinstance(record, str):
            found = msgspec.json.decode(record, type=NBest, strict=False)
        else:
            plain = msgspec.to_builtins(record, enc_hook=lambda number: number.item())
            found = msgspec.convert(plain, NBest, strict=False)
    except (msgspec.DecodeError, AttributeError, RecursionError, UnicodeError) as error:
        raise BurstlmError(f"{place}: {error}. Each list must be like {_FORM}") from None
    if not all(math.isfinite(each.score) for each in found.hypotheses):
        raise BurstlmError(f"{place}: a score is not finite. Leave that hypothesis out.")
    # A recogniser that heard nothing has no hypothesis, and all the reference's words are errors.
    found.hypotheses = found.hypotheses or [Hypothesis("", 0.0)]
    return found


def _moses_lists(lines: Iterable[tuple[str, str]]) -> Iterator[NBest]:
    rows = ((place, [field.strip() for field in line.split("|||")]) for place, line in lines)
    seen = set()
    for name, group in groupby(rows, key=lambda row: row[1][0]):
        hypotheses = []
        for place, fields in group:
            if name in seen:
                raise BurstlmError(f"{place}: list {name} has ended already. Sort the lines by id.")
            try:
                score = float(fields[3])
            except (IndexError, ValueError):
                score = math.nan
            if not math.isfinite(score):
                raise BurstlmError(f"{place}: expected id ||| text ||| features ||| score.")
            hypotheses.append(Hypothesis(fields[1], score))
        seen.add(name)
        yield NBest(hypotheses, id=name)
