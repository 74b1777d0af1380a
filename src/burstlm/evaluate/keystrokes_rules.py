"""What counts as a key press. Published figures differ on each of these points (Trnka 2009)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias, get_args

from burstlm.base.errors import BurstlmError
from burstlm.predict.writing import SENTENCE_END, is_word, tokens_of

Capitals: TypeAlias = Literal["ignored", "matched", "shifted"]
Punctuation: TypeAlias = Literal["attached", "typed", "dropped"]
LineEnds: TypeAlias = Literal["space", "key", "free"]
Mode: TypeAlias = Literal["prediction", "completion"]


class Step(NamedTuple):
    """A word, or nothing, and what is typed between it and the next."""

    word: str
    after: str
    unaided: int
    """Keys for both, without suggestions."""
    after_taking: int
    """Keys for `after`, when the word was taken from the list."""


@dataclass(frozen=True)
class Conventions:
    """docs/keystrokes.md says what each choice means."""

    capitals: Capitals = "ignored"
    punctuation: Punctuation | None = None
    """By default "typed" for a model of prose, and "attached" for one of tokens between spaces."""
    line_ends: LineEnds = "space"
    mode: Mode = "prediction"

    def __post_init__(self) -> None:
        kinds = {
            "capitals": Capitals,
            "punctuation": Punctuation,
            "line_ends": LineEnds,
            "mode": Mode,
        }
        for name, kind in kinds.items():
            value, choices = getattr(self, name), get_args(kind)
            if value not in choices and (name, value) != ("punctuation", None):
                raise BurstlmError(f"{name} is {value!r}. Use one of: {', '.join(choices)}.")

    def for_text(self, prose: bool) -> "Conventions":
        return replace(self, punctuation=self.punctuation or ("typed" if prose else "attached"))

    @property
    def first_chance(self) -> int:
        """How many letters of a word are typed before any list is shown."""
        return int(self.mode == "completion")

    def keys(self, text: str) -> int:
        shifts = sum(map(str.isupper, text)) if self.capitals == "shifted" else 0
        return len(text) + shifts

    def is_among(self, word: str, offered: Sequence[str]) -> bool:
        if self.capitals == "ignored":
            return word.lower() in map(str.lower, offered)
        return word in offered

    def keys_if_taken(self, step: Step, typed: int) -> int:
        return self.keys(step.word[:typed]) + 1 + step.after_taking

    def fewest_keys(self, step: Step, offered: bool) -> int:
        possible = offered and len(step.word) > self.first_chance
        return self.keys_if_taken(step, self.first_chance) if possible else step.unaided


def steps_of(lines: Iterable[str], rules: Conventions) -> list[Step]:
    """Every line is typed with single spaces and a line end."""
    pairs = [["", ""]]
    for line in lines:
        for piece in line.split():
            whole = rules.punctuation == "attached" or (piece.isascii() and piece.isalnum())
            for token in [piece] if whole else tokens_of(piece):
                if whole or is_word(token):
                    if rules.punctuation == "dropped":
                        _add_space(pairs[-1])
                    pairs.append([token, ""])
                elif token != SENTENCE_END and rules.punctuation == "typed":
                    pairs[-1][1] += token
            _add_space(pairs[-1])
        if pairs[-1][1].endswith(" "):
            pairs[-1][1] = pairs[-1][1][:-1] + "\n"
    return [_step(word, after, rules) for word, after in pairs if word or after]


def _add_space(pair: list[str]) -> None:
    if any(pair) and not pair[1].endswith((" ", "\n")):
        pair[1] += " "


def _step(word: str, after: str, rules: Conventions) -> Step:
    keys = len(after) - (after.count("\n") if rules.line_ends == "free" else 0)
    included = after[:1] == " " or (after[:1] == "\n" and rules.line_ends == "space")
    return Step(word, after, rules.keys(word) + keys, keys - included)
