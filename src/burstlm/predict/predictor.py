"""The predictor that applications hold."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Self, SupportsIndex

from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.files import PathLike
from burstlm.model import Model
from burstlm.predict.abbreviations import expanded
from burstlm.predict.channels.draft import Change, Draft, applied
from burstlm.predict.channels.keypad import Keypad, decode_keys
from burstlm.predict.channels.layouts import layout_of
from burstlm.predict.channels.spelling import Corrector
from burstlm.predict.characters import next_characters
from burstlm.predict.explanation import Reasons, reasons
from burstlm.predict.folding import lowered
from burstlm.predict.forecast import Forecast
from burstlm.predict.language import Language, language_of
from burstlm.predict.phrases import likely_phrases
from burstlm.predict.profile import Profile, require_text
from burstlm.predict.suggestions import Suggestion, suggestions
from burstlm.predict.typist import Typist, word_being_typed
from burstlm.predict.writing import needs_space


class Predictor:
    """Suggests words to one typist. Any thread may call it.

    `model` is a Model, a Language, or the path of either; None is the bundled English.
    `profile` is the path of the person's file, or an open Profile; with None, what is learned
    lasts only as long as this predictor. `abbreviations` add to the profile's, and are not stored.
    `all_words` offers the language's withheld words, such as obscenities, before their first use.

    Every answer is a function of the model, the profile and the text given, which is the whole
    document before the cursor. Asking stores nothing. Predictors share a model and no text.
    """

    def __init__(
        self,
        model: Model | Language | PathLike | None = None,
        profile: Profile | PathLike | None = None,
        *,
        abbreviations: Mapping[str, str] | None = None,
        all_words: bool = False,
    ) -> None:
        language = language_of(model)
        self.language = language.with_all_words() if all_words else language
        self.model = self.language.model
        self._abbreviations = {
            lowered(short): long for short, long in (abbreviations or {}).items()
        }
        self._owns_profile = not isinstance(profile, Profile)
        self._profile = (
            profile if profile is None or isinstance(profile, Profile) else Profile(profile)
        )
        self._lock = threading.RLock()
        self._typist: Typist | None = Typist(self.language, self._profile)
        self._keypad: Keypad | None = None
        self._corrector: Corrector | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the text, and close the profile unless it was given open."""
        with self._lock:
            self._typist = self._keypad = self._corrector = None
            if self._profile and self._owns_profile:
                self._profile.close()

    @property
    def profile(self) -> Profile:
        """For listing, importing and exporting what has been learned."""
        with self._lock:
            typist = self._open()
            if self._profile is None:
                self._profile = typist.personal.profile = Profile()
            return self._profile

    def suggest(
        self, text_before_cursor: str, k: int = 5, *, skip_passed: bool = False
    ) -> list[Suggestion]:
        """Up to k words, best first. Letters at the very end of the text are being typed.

        `skip_passed` leaves out the words that were offered for this word's earlier letters.
        """
        if not isinstance(k, int) or k < 0:
            k = _count(k, "k")
        with self._lock:
            forecast, prefix, start = self._read(text_before_cursor)
            if not k:
                return []
            text = text_before_cursor
            passed: set[str] = set()
            for end in range(start, start + len(prefix)) if skip_passed else ():
                earlier = self._offer(forecast, text[:end], prefix[: end - start], start, k, passed)
                passed.update(lowered(suggestion.word) for suggestion in earlier)
            return self._offer(forecast, text, prefix, start, k, passed)

    def phrases(self, text_before_cursor: str, k: int = 3, most_words: int = 4) -> list[Suggestion]:
        """Up to k completions of two words or more, where any are likely enough."""
        with self._lock:
            counts = _count(k, "k"), _count(most_words, "most_words")
            return likely_phrases(self.suggest, text_before_cursor, *counts)

    def next_characters(self, text_before_cursor: str) -> dict[str, float]:
        """The probability of each next character, in lower case. A space ends the word."""
        with self._lock:
            forecast, prefix, _ = self._read(text_before_cursor)
            closed = not prefix and needs_space(text_before_cursor)
            return next_characters(forecast, self.language.speller, prefix, closed)

    def explain(self, text_before_cursor: str, word: str) -> Reasons:
        """Where the probability of a word that `suggest` gave for this text comes from."""
        with self._lock:
            forecast, _, _ = self._read(text_before_cursor)
            return reasons(forecast, self._open().general, lowered(require_text(word, "The word")))

    def keypad(
        self,
        keys: str,
        before: str = "",
        k: int = 5,
        *,
        layout: str | Mapping[str, str] = "phone",
        wrong_keys: float = 0.0,
    ) -> list[Suggestion]:
        """Up to k words for the keys of one word, best first: "843" gives "the".

        `before` is the text before that word. `wrong_keys` is the chance that a key is a slip.
        """
        k = _count(k, "k")
        with self._lock:
            forecast, _, end = self._read(before, typing=False)
            keypad, chosen = self._keypad, layout_of(layout)
            if keypad is None or keypad.forecast is not forecast or keypad.layout is not chosen:
                keypad = self._keypad = Keypad(forecast, self.language.word_list, chosen)
            return keypad.suggestions(require_text(keys, "The keys"), wrong_keys, end, k)

    def keypad_sentence(
        self,
        keys: str,
        before: str = "",
        *,
        layout: str | Mapping[str, str] = "phone",
        wrong_keys: float = 0.0,
    ) -> str:
        """The likeliest text for groups of keys between spaces. Later words help earlier ones."""
        texts = require_text(keys, "The keys"), require_text(before, "The text")
        with self._decoding() as corrector:
            return decode_keys(corrector.draft, *texts, layout_of(layout), wrong_keys)

    def correct(self, text: str, resegment: bool = True, *, before: str = "") -> str:
        """The text with its spelling corrected, and its case, punctuation and spacing kept.

        `resegment=False` keeps the words one for one. `before` is context, and is not returned.
        """
        return applied(text, self.corrections(text, resegment, before=before))

    def corrections(self, text: str, resegment: bool = True, *, before: str = "") -> list[Change]:
        """What `correct` would change, in order."""
        texts = require_text(text, "The text"), require_text(before, "The text before")
        with self._decoding() as corrector:
            return corrector.changes(*texts, resegment)

    def learn(self, text: str) -> int:
        """Add a finished text to the profile, less its secrets. Returns the words stored."""
        return self.profile.learn(text)

    def forget(self, word: str) -> bool:
        """Remove every trace of a word from the profile. Returns whether there was one."""
        return self.profile.forget(word)

    def block(self, word: str) -> None:
        """Never suggest or learn a word again."""
        self.profile.block(word)

    def _open(self) -> Typist:
        if self._typist is None:
            raise BurstlmError("This predictor has been closed. Make another.")
        return self._typist

    @contextmanager
    def _decoding(self) -> Iterator[Corrector]:
        """It follows a document of its own, so that the next suggestion is as quick as ever."""
        with self._lock:
            self._open()
            corrector, self._corrector = self._corrector, None  # An interrupted one is dropped.
            if corrector is None or corrector.draft.personal.profile is not self._profile:
                corrector = Corrector(Draft(self.language, self._profile))
            yield corrector
            self._corrector = corrector

    def _read(self, text: str, typing: bool = True) -> tuple[Forecast, str, int]:
        typist, text = self._open(), require_text(text, "The text")
        prefix, start = word_being_typed(text, self.language.lexicon) if typing else ("", len(text))
        try:
            return typist.forecast(text, start), prefix, start
        except BaseException:  # Ctrl-C may have left a text half read.
            self._typist = Typist(self.language, self._profile)
            raise

    def _offer(
        self, forecast: Forecast, text: str, prefix: str, start: int, k: int, passed: set[str]
    ) -> list[Suggestion]:
        span, stored = (start, len(text)), forecast.personal.abbreviations
        if (self._abbreviations or stored) and (
            first := expanded(text, start, forecast.lexicon.dotted, self._abbreviations, stored)
        ):
            unwanted = passed | {lowered(first.word)}
            return [first, *suggestions(forecast, self.language, prefix, span, k, unwanted)][:k]
        return suggestions(forecast, self.language, prefix, span, k, passed)


def _count(value: object, name: str) -> int:
    if not isinstance(value, SupportsIndex):
        raise BurstlmError(f"{name} must be a whole number, not {type(value).__name__}.")
    require_at_least(0, **{name: int(value)})
    return int(value)
