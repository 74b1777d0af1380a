"""A language model for pyctcdecode's beam search, which does not need KenLM."""

import json
import math
from bisect import bisect_left
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from burstlm import model as native
from burstlm.base.arrays import Floats
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike, atomic_write
from burstlm.compat import kenlm
from burstlm.ngram.arpa.numbers import LOG_ZERO
from burstlm.text.markers import BEGIN, END, MARKERS, UNKNOWN

try:
    from pyctcdecode import Alphabet, BeamSearchDecoderCTC, constants
    from pyctcdecode.alphabet import verify_alphabet_coverage
    from pyctcdecode.language_model import AbstractLanguageModel
except ImportError as error:
    raise ImportError(
        "This needs pyctcdecode. Its pin on an old NumPy must be skipped, so run: "
        "pip install --no-deps pyctcdecode pygtrie"
    ) from error

_WEIGHTS = ("alpha", "beta", "unk_score_offset", "score_boundary")
_WEIGHTS_FILE, _UNIGRAMS_FILE = "attrs.json", "unigrams.txt"  # pyctcdecode's own layout.
_CACHE_BYTES = 1 << 27


class LanguageModel(AbstractLanguageModel):  # type: ignore[misc]
    """Scores as pyctcdecode's own class does, with its parameters and defaults.

    `unigrams` is the model's vocabulary unless given. With `adaptive`, probabilities follow
    `text_so_far`, which the caller sets between utterances, and the words of each hypothesis.
    """

    def __init__(
        self,
        model: PathLike | native.Model,
        unigrams: Collection[str] | None = None,
        alpha: float = constants.DEFAULT_ALPHA,
        beta: float = constants.DEFAULT_BETA,
        unk_score_offset: float = constants.DEFAULT_UNK_LOGP_OFFSET,
        score_boundary: bool = constants.DEFAULT_SCORE_LM_BOUNDARY,
        *,
        adaptive: bool = False,
    ) -> None:
        self.model = model if isinstance(model, native.Model) else native.load(model)
        self.alpha, self.beta = alpha, beta
        self.unk_score_offset, self.score_boundary = unk_score_offset, score_boundary
        self.adaptive = adaptive
        self.text_so_far = ""
        """What came before the utterance. A line end ends a sentence."""
        self._ngram = kenlm.Model(self.model)
        words = {*self.model.vocabulary, MARKERS[BEGIN]} - {MARKERS[UNKNOWN]}
        chosen = words if unigrams is None else words.intersection(unigrams)
        self._known = chosen or words
        self.unigrams = sorted(chosen)
        # Hypotheses that differ in their next word alone share one distribution.
        capacity = max(_CACHE_BYTES // (8 * len(words) + 8), 16)
        self._distribution = lru_cache(capacity)(self.model.distribution)

    def __reduce__(self) -> tuple[Any, ...]:
        weights = (getattr(self, name) for name in _WEIGHTS)
        rest = {"adaptive": self.adaptive, "text_so_far": self.text_so_far}
        return type(self), (self.model, self.unigrams, *weights), rest

    @property
    def order(self) -> int:
        return self.model.order

    def reset_params(self, **params: Any) -> None:
        for name in _WEIGHTS:
            if params.get(name) is not None:
                setattr(self, name, params[name])

    def get_start_state(self) -> kenlm.State | str:
        if self.adaptive:
            return self.text_so_far
        state = kenlm.State()
        if self.score_boundary:
            self._ngram.BeginSentenceWrite(state)
        return state

    def score_partial_token(self, partial_token: str) -> float:
        """A penalty for letters that start no word, larger when they are many."""
        place = bisect_left(self.unigrams, partial_token)
        if place < len(self.unigrams) and self.unigrams[place].startswith(partial_token):
            return 0.0
        return self.unk_score_offset * max(len(partial_token) / constants.AVG_TOKEN_LEN, 1)

    def score(self, prev_state: Any, word: str, is_last_word: bool = False) -> tuple[float, Any]:
        step: Any = self._adaptive_step if self.adaptive else self._plain_step
        log10, state = step(prev_state, word)
        if word not in self._known:
            log10 += self.unk_score_offset
        if is_last_word and self.score_boundary:
            log10 += step(state, MARKERS[END])[0]
        return self.alpha * log10 * constants.LOG_BASE_CHANGE_FACTOR + self.beta, state

    def save_to_dir(self, filepath: PathLike) -> None:
        """The text so far is never saved."""
        folder = Path(filepath)
        self.model.save(folder / "model.blm")
        with atomic_write(folder / _WEIGHTS_FILE) as file:
            file.write(json.dumps({name: getattr(self, name) for name in _WEIGHTS}).encode())
        with atomic_write(folder / _UNIGRAMS_FILE) as file:
            file.write("".join(f"{word}\n" for word in self.unigrams).encode())

    @classmethod
    def load_from_dir(cls, filepath: PathLike, adaptive: bool = False) -> "LanguageModel":
        """A folder saved by this class, or by pyctcdecode's with an ARPA file."""
        folder = Path(filepath)
        models = {path.name for path in folder.glob("[!._]*")} - {_WEIGHTS_FILE, _UNIGRAMS_FILE}
        if len(models) != 1:
            raise BurstlmError(
                f"{folder} must hold {_WEIGHTS_FILE}, {_UNIGRAMS_FILE} and one model. "
                "Give the language_model folder of a saved decoder."
            )
        unigrams = (folder / _UNIGRAMS_FILE).read_text("utf-8").split("\n")
        weights = json.loads((folder / _WEIGHTS_FILE).read_bytes())
        return cls(folder / models.pop(), unigrams, **weights, adaptive=adaptive)

    def _plain_step(self, state: kenlm.State, word: str) -> tuple[float, kenlm.State]:
        after = kenlm.State()
        return self._ngram.BaseScore(state, word, after), after

    def _adaptive_step(self, text: str, word: str) -> tuple[float, str]:
        probabilities: Floats = self._distribution(text)
        word_id = self.model.parts.vocabulary.find(word) or UNKNOWN
        probability = probabilities[word_id - (BEGIN + 1)]
        log10 = math.log10(probability) if probability > 0 else LOG_ZERO
        if word_id == END and self.model.parts.trie.levels[0].logprobs[END] == -np.inf:
            log10 = 0  # The model does not list it.
        # The decoder closes with an empty word, which the plain n-gram takes for an unknown one.
        space = "" if text[-1:] in ("", "\n", " ") else " "
        return log10, f"{text}{space}{word or MARKERS[UNKNOWN]}"


def build_ctcdecoder(
    labels: list[str],
    kenlm_model_path: PathLike | native.Model | None = None,
    unigrams: Collection[str] | None = None,
    alpha: float = constants.DEFAULT_ALPHA,
    beta: float = constants.DEFAULT_BETA,
    unk_score_offset: float = constants.DEFAULT_UNK_LOGP_OFFSET,
    lm_score_boundary: bool = constants.DEFAULT_SCORE_LM_BOUNDARY,
) -> BeamSearchDecoderCTC:
    """In place of pyctcdecode's function of this name."""
    alphabet = Alphabet.build_alphabet(labels)
    if kenlm_model_path is None:
        return BeamSearchDecoderCTC(alphabet)
    model = LanguageModel(
        kenlm_model_path, unigrams, alpha, beta, unk_score_offset, lm_score_boundary
    )
    if model.unigrams:
        verify_alphabet_coverage(alphabet, model.unigrams)
    return BeamSearchDecoderCTC(alphabet, model)
