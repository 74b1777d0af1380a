"""The interface of KenLM's Python module: `import burstlm.compat.kenlm as kenlm`.

docs/from-kenlm.md lists the differences.
"""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

from burstlm import model as native
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.compat.stepping import State, stepper
from burstlm.ngram.scoring import text_scorer
from burstlm.text.markers import BEGIN, END, MARKERS

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]

_BEGIN, _END = MARKERS[BEGIN].encode(), MARKERS[END].encode()


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """Accepted, and without effect: a `.blm` is always mapped, and loading draws nothing."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


class Model:
    """The plain n-gram of a `.blm` or ARPA file, or of a burstlm model.

    As in KenLM, words are taken as they stand between white space, whatever the model's tokenizer.
    """

    def __init__(self, path: PathLike | bytes | native.Model, config: Config | None = None) -> None:
        if isinstance(path, native.Model):
            self.path, self.model = b"", path
        else:
            self.path = os.path.abspath(os.fsencode(path))  # noqa: PTH100
            try:
                self.model = native.load(os.fsdecode(path))
            except BurstlmError as error:
                raise OSError(f"Cannot read model: {error}") from error
        self.order = self.model.order
        trie, vocabulary = self.model.parts.trie, self.model.parts.vocabulary
        self._score_spaced = text_scorer(trie, vocabulary)
        self._step = stepper(trie, vocabulary, full=False)
        self._full_step = stepper(trie, vocabulary, full=True)
        self._begin, self._scratch, self._empty = State(), State(), State()
        self._step(self._empty, _BEGIN, self._begin)
        if type(self).BaseScore is Model.BaseScore:
            self.__dict__["BaseScore"] = self._step  # A method would add half to each call.

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"  # noqa: PTH119

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path or self.model,)

    def __contains__(self, word: str | bytes) -> bool:
        return not self._full_step(self._empty, word, self._scratch)[2]

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """log10 P(sentence), after `<s>` if `bos` and with `</s>` if `eos`."""
        # The batch scorer would end a sentence at a line end, and take markers for its bounds.
        if bos and eos and isinstance(sentence, str) and "s>" not in sentence:
            total = self._score_spaced(sentence.replace("\n", " ").encode())
            if total > -math.inf:
                return total
        states = repeat(State(self._begin) if bos else State())
        return sum(map(self._step, states, _words(sentence, eos), states), 0.0)

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """For each word: its log10 probability, its n-gram's length, and whether it is unknown."""
        states = repeat(State(self._begin) if bos else State())
        return map(self._full_step, states, _words(sentence, eos), states)

    def perplexity(self, sentence: str | bytes) -> float:
        return 10.0 ** (-self.score(sentence) / len(_words(sentence, eos=True)))

    def BeginSentenceWrite(self, state: State) -> None:
        state[:] = self._begin

    def NullContextWrite(self, state: State) -> None:
        state.clear()

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        """log10 P(word | in_state). The context after the word is written to `out_state`."""
        return self._step(in_state, word, out_state)

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        return tuple.__new__(FullScoreReturn, self._full_step(in_state, word, out_state))


class LanguageModel(Model):
    """KenLM's older name for `Model`."""


def _words(sentence: str | bytes, eos: bool) -> list[bytes]:
    if not isinstance(sentence, str | bytes):
        raise TypeError(f"A sentence is a str or bytes, not a {type(sentence).__name__}.")
    words = (sentence.encode() if isinstance(sentence, str) else sentence).split()
    if eos:
        words.append(_END)
    return words
