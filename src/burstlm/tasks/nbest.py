"""N-best lists, as JSON Lines or as Moses or Kaldi write them. docs/rescoring.md has each."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import notify
from burstlm.text.decoding import name_of
from burstlm.text.reading import Reading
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
References: TypeAlias = PathLike | Iterable[str] | Mapping[Any, str]

_FORM = '{"hypotheses": [{"text": "a b", "score": -1.5}, ...], "reference": "a b"}'
_KALDI_FILES = ("text", "ac_cost", "lm_cost")
_KALDI_FORM = f"give a folder with what nbest-to-linear writes, as {', '.join(_KALDI_FILES)}"
_KALDI_KEY = re.compile(r".+-\d+")
_MOSES_SEGMENT = re.compile(r" \|\d+-\d+\|(?!\S)")  # From -report-segmentation.


def read_lists(source: Lists, references: References | None, acoustic_scale: float) -> list[NBest]:
    """`references` take the place of the lists' own."""
    if not isinstance(source, str | os.PathLike):
        name = "The input"
        lists = [_checked(f"List {number}", each) for number, each in enumerate(source, 1)]
    elif Path(source).is_dir():
        name, lists = str(source), _kaldi_lists(Path(source), acoustic_scale)
    else:
        name, lists = name_of(source), _file_lists(source)
    if not lists:
        raise BurstlmError(f"{name} has no n-best lists. Give one a line: {_FORM}")
    if references is not None:
        for each, text in zip(lists, _references_for(lists, name, references), strict=True):
            each.reference = text
    return lists


def _references_for(lists: list[NBest], name: str, references: References) -> list[str]:
    ids = [str(each.id) for each in lists]
    if isinstance(references, Mapping):
        by_id = {str(key): text for key, text in references.items()}
    else:
        texts = _lines(references) if isinstance(references, str | os.PathLike) else [*references]
        by_id = dict(_keyed(text) for text in texts if text.strip())
        # Kaldi starts each line with an id. One that is a plain word or number may be chance.
        matches = [key for key in ids if key in by_id]
        by_chance = len(matches) == 1 and (matches[0].isalpha() or matches[0].isdigit())
        if by_chance or 2 * len(matches) <= len(lists):
            if len(texts) < len(lists) or any(map(str.strip, texts[len(lists) :])):
                raise BurstlmError(
                    f"{name} has {len(lists):,} lists, but there are {len(texts):,} references. "
                    "Give a line for each list, in the same order or starting with its id."
                )
            return texts[: len(lists)]
    if missing := [key for key in ids if key not in by_id]:
        raise BurstlmError(f"List {missing[0]!r} of {name} has no reference. Add one with its id.")
    if spare := len(by_id.keys() - ids):
        notify(f"{spare:,} of the references have no list in {name}, and are not counted.")
    return [by_id[key] for key in ids]


def _file_lists(path: PathLike) -> list[NBest]:
    lines = [*_placed_lines(path)]
    place, first = lines[0] if lines else ("", "{")
    if first.lstrip().startswith(("{", "[")):
        return [_checked(*each) for each in lines]
    if "|||" in first:
        return [*_moses_lists(lines)]
    raise BurstlmError(
        f"{place}: this is neither JSON nor id ||| text ||| features ||| score. "
        f"For Kaldi's lists, {_KALDI_FORM}."
    )


def _placed_lines(path: PathLike) -> Iterator[tuple[str, str]]:
    name = name_of(path)
    return ((f"{name}, line {n}", line) for n, line in enumerate(_lines(path), 1) if line.strip())


def _keyed(line: str) -> tuple[str, str]:
    key, *rest = line.split(None, 1)
    return key, "".join(rest).strip()


def _lines(path: PathLike) -> list[str]:
    return list(chain.from_iterable(read_lines(path, Reading(format="text"))))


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
            # Alignments come after the score from Moses, and before it from Marian.
            score = next(filter(math.isfinite, map(_number, fields[3:])), None)
            if score is None:
                raise BurstlmError(f"{place}: expected id ||| text ||| features ||| score.")
            hypotheses.append(Hypothesis(_MOSES_SEGMENT.sub("", fields[1]), score))
        seen.add(name)
        yield NBest(hypotheses, id=name)


def _kaldi_lists(folder: Path, acoustic_scale: float) -> list[NBest]:
    if missing := [name for name in _KALDI_FILES if not (folder / name).is_file()]:
        raise BurstlmError(f"{folder} has no file {missing[0]}. For Kaldi's lists, {_KALDI_FORM}.")
    texts, acoustic, language = (_kaldi_table(folder / name) for name in _KALDI_FILES)
    lists: dict[str, NBest] = {}
    for key, text in texts.items():
        costs = [_number(table.get(key, "")) for table in (acoustic, language)]
        for name, cost in zip(_KALDI_FILES[1:], costs, strict=True):
            if not math.isfinite(cost):
                raise BurstlmError(
                    f"{folder / name} has no finite cost for {key!r}. Write it again."
                )
        name, score = key.rpartition("-")[0], -(acoustic_scale * costs[0] + costs[1])
        lists.setdefault(name, NBest([], id=name)).hypotheses.append(Hypothesis(text, score))
    return [*lists.values()]


def _kaldi_table(path: Path) -> dict[str, str]:
    table: dict[str, str] = {}
    for place, line in _placed_lines(path):
        key, value = _keyed(line)
        if key in table or not _KALDI_KEY.fullmatch(key):
            raise BurstlmError(
                f"{place}: expected a new key such as utterance-1, not {key[:80]!r}."
            )
        table[key] = value
    return table


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
