"""Keyboards with several letters to a key."""

from collections.abc import Mapping
from functools import lru_cache
from threading import Lock
from weakref import WeakKeyDictionary

from burstlm.base.arrays import Array
from burstlm.base.errors import BurstlmError
from burstlm.predict.folding import codes_of, decomposed, key_of, lowered
from burstlm.predict.index import WordIndex

LAYOUTS = {
    "phone": "2=abc 3=def 4=ghi 5=jkl 6=mno 7=pqrs 8=tuv 9=wxyz",  # ITU-T E.161
    "four": "1=abcdef 2=ghijkl 3=mnopqr 4=stuvwxyz",
    "fingers": "a=qaz s=wsx d=edc f=rfvtgb j=yhnujm k=ik l=ol p=p",
}

# Inside, a key is a letter that has no case and no parts, so an index leaves it as it is.
_NO_KEY, _FIRST_KEY = chr(0x4E00), 0x4E01


class Layout:
    """Threads can share it."""

    def __init__(self, description: str) -> None:
        groups = [group.partition("=") for group in description.split()]
        self.keys = {key: lowered(letters) for key, _, letters in groups}
        """The letters on each key."""
        letters = "".join(self.keys.values())
        if not groups or not all(len(key) == 1 and rest for key, _, rest in groups):
            raise BurstlmError(
                f"{description!r} is not a layout. Give one of {', '.join(LAYOUTS)}, "
                'or each key with its letters, as in "1=abc 2=def".'
            )
        if len(self.keys) < len(groups) or len(set(letters)) < len(letters):
            raise BurstlmError(f"The layout {description!r} has a key or a letter twice.")
        self._codes = {key: chr(code) for code, key in enumerate(self.keys, _FIRST_KEY)}
        self._of_letter = _KeyOfLetter(
            {ord(letter): self._codes[key] for key in self.keys for letter in self.keys[key]}
        )
        self._indexes: WeakKeyDictionary[WordIndex, WordIndex] = WeakKeyDictionary()
        self._lock = Lock()

    def keys_for(self, word: str) -> str | None:
        """What types a word, unless it has a letter that no key has."""
        codes, keys = lowered(word).translate(self._of_letter), list(self.keys)
        return None if _NO_KEY in codes else "".join(keys[ord(c) - _FIRST_KEY] for c in codes)

    def codes(self, keys: str) -> Array:
        """Key presses as `index` spells a whole word."""
        try:
            return codes_of("".join([self._codes[key] for key in keys]) + "\0")
        except KeyError as error:
            raise BurstlmError(
                f"{error.args[0]!r} is not a key of this layout. Use {' '.join(self.keys)}."
            ) from None

    def index(self, words: WordIndex) -> WordIndex:
        """The same words by the same numbers, spelled in keys."""
        with self._lock:
            index = self._indexes.get(words)
            if index is None:
                index = self._indexes[words] = WordIndex()
            if len(index) < len(words):
                spelled = "\0".join(words.words[len(index) :]).translate(self._of_letter)
                index.extend(["" if _NO_KEY in each else each for each in spelled.split("\0")])
            return index


class _KeyOfLetter(dict[int, str]):
    """A letter with an accent is on its plain letter's key. An apostrophe needs no key."""

    def __missing__(self, code: int) -> str:
        plain = key_of(decomposed(chr(code)))
        keys = "".join(self.get(ord(letter), _NO_KEY) for letter in plain) if code else "\0"
        return self.setdefault(code, keys)


def layout_of(layout: str | Mapping[str, str]) -> Layout:
    """From a name in LAYOUTS, a description like theirs, or the letters on each key."""
    if not isinstance(layout, str):
        if not isinstance(layout, Mapping):
            raise BurstlmError(f"A layout is a name or a mapping, not {type(layout).__name__}.")
        layout = " ".join(f"{key}={letters}" for key, letters in layout.items())
    return _described(LAYOUTS.get(layout, layout))


_described = lru_cache(maxsize=8)(Layout)
