"""The recent part of the text being written, kept up to date from one key press to the next.

Text is read in pieces between white space. How a piece is read depends only on the one before, so
the result is the same however the text came to be, and an edit costs only what follows it.
"""

import re
from bisect import bisect_left
from collections import Counter

import numpy as np

from burstlm.adapt.mixture import REACH
from burstlm.base.arrays import Array, Ids
from burstlm.predict.folding import codes_of, lowered
from burstlm.predict.index import WordIndex
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.writing import (
    SENTENCE_END,
    Case,
    case_of,
    is_english_i,
    is_word,
    tokens_of,
)
from burstlm.text.markers import END, MARKERS, UNKNOWN

WINDOW = 4096
"""Suggestions depend on this many tokens, and on the few before that the adaptive model reads."""
NO_WORD = -1
TOKEN, NUMBER, CASE = range(3)
"""The rows of a document."""

_NEEDED = max(REACH, WINDOW) + 16  # The first few tokens of a window lack their context.
_KEPT = _NEEDED + 512  # The margin keeps backspaces cheap.
_SPAN = 7 * _KEPT  # Characters that usually hold so many tokens.
_MOST_TOKENS = 4 * _KEPT
_MOST_NEW_WORDS = 2048
_ANCHOR = 2048
_PIECE = re.compile(r"[\n\u2028\u2029]|\S+")
_LINE_ENDS = frozenset("\n\u2028\u2029")


class Document:
    """Each token has an id for the model, the number of its word, and a Case.

    Words that the model lacks are numbered on from the size of its vocabulary, in `new_words`.
    """

    _held: str
    _start: int
    _pending_words: list[str]

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.rows = np.empty((3, 256), np.int32)
        self._clear()

    def read(self, text: str, stop: int) -> bool:
        """Make `text[:stop]` the document. Returns whether anything may have changed."""
        held, start = self._held, self._start
        if stop - start == len(held) and text.startswith(held, start):
            return False
        if start and not text.startswith(anchor := held[:_ANCHOR], start):
            # An edit before the window only moves it, and leaves it about as far from the end.
            expected = stop - len(held)
            start = text.rfind(anchor, max(expected - len(held), 1), max(expected + 2 * _ANCHOR, 0))
        if not 0 <= start <= stop or not self._read_on(text, start, stop):
            self._read_afresh(text, stop)
        if self._pending_words:
            self.new_words.extend(self._pending_words)
            self._pending_words = []
        return True

    @property
    def tokens(self) -> Ids:
        return self.rows[TOKEN, : self.length]

    @property
    def numbers(self) -> Ids:
        """Of the words in the window, with NO_WORD for other tokens."""
        return self.rows[NUMBER, max(self.length - WINDOW, 0) : self.length]

    @property
    def cases(self) -> Array:
        return self.rows[CASE, max(self.length - WINDOW, 0) : self.length]

    def context(self, length: int) -> Ids:
        """The last few tokens as a plain n-gram sees them."""
        recent = self.tokens[-length:]
        return np.where(recent < self._lexicon.size, recent, UNKNOWN)

    def number_of(self, word: str) -> int | None:
        return self._lexicon.numbers.get(word) or self._new_numbers.get(word)

    def capitals(self, number: int) -> Counter[tuple[str, Case]] | None:
        """How the word has been written with capitals in the window, if it has, latest first."""
        uses = self._capitals.get(number)
        if not uses or uses[-1][0] < self.length - WINDOW:
            return None
        recent = [use for use in uses[:-17:-1] if use[0] >= self.length - WINDOW]
        return Counter((spelling, case) for _, spelling, case in recent)

    def sentence(self, most: int) -> list[str]:
        """The last few words of the open sentence, as they were written."""
        words: list[str] = []
        for token in self._written[: -4 * most - 1 : -1]:
            if token == SENTENCE_END or len(words) == most:
                break
            if is_word(token):
                words.append(token)
        return words[::-1]

    def at_opening(self) -> bool:
        """Whether the open sentence has no word yet."""
        return not self._written[-1].isalnum() and not self.sentence(1)

    def words_in_capitals(self) -> tuple[list[str], bool]:
        """The last few words that have no small letter, and whether there are no others."""
        words: list[str] = []
        for token in self._written[:-17:-1]:
            if token != token.upper():
                return words, False
            if token.isupper():
                words.append(token)
        return words, True

    def writes_capitals(self) -> bool | None:
        """Whether the latest sentence began with a capital, if there is one to go by."""
        first = ""
        for token in self._written[:-65:-1]:
            if token[0].isalnum():
                first = token
            elif token == SENTENCE_END and first[:1].isalpha() and not is_english_i(first):
                return not first.islower()
        return None

    def _clear(self) -> None:
        self.length = self.unchanged = 0
        """The number of tokens, and how many have stood since `unchanged` was last set."""
        self.new_words = WordIndex()
        self._new_numbers: dict[str, int] = {}
        self._pending_words = []
        self._new_word_limit = _MOST_NEW_WORDS
        self._held, self._start = "", 0
        self._written = [SENTENCE_END]
        """Every token as it was written, with the punctuation that the model has no use for."""
        self._capitals: dict[int, list[tuple[int, str, Case]]] = {}
        self._stops = [-1]
        """Where each piece stops in the held text."""
        self._after: list[tuple[int, int, str, bool]] = [(0, 1, "", False)]
        """After each: the lengths of the tokens and `_written`, the piece, and if it stops."""

    def _read_afresh(self, text: str, stop: int) -> None:
        span = _SPAN
        while True:
            self._clear()
            self._start = max(stop - span, 0)
            self._held = text[self._start : stop]
            self._read_pieces(0)
            self._new_word_limit += len(self._new_numbers)
            if not self._start or self.length >= _KEPT:
                return
            span *= 2

    def _read_on(self, text: str, start: int, stop: int) -> bool:
        """Reuse what is held, unless it would be better to start again."""
        if self.length > _MOST_TOKENS or len(self._new_numbers) > self._new_word_limit:
            return False
        held, self._held, self._start = self._held, text[start:stop], start
        pieces = bisect_left(self._stops, _shared_length(held, self._held))
        if (start and pieces < 2) or len(self._held) - self._stops[pieces - 1] > _SPAN:
            return False
        del self._stops[pieces:], self._after[pieces:]
        length, written, _, _ = self._after[-1]
        if written < len(self._written):
            self._rewind(length, written)
        self._read_pieces(max(self._stops[-1], 0))
        return not start or self.length >= _NEEDED

    def _rewind(self, length: int, written: int) -> None:
        for number in self.rows[NUMBER, length : self.length].tolist():
            uses = self._capitals.get(number)
            while uses and uses[-1][0] >= length:
                uses.pop()
        del self._written[written:]
        self.length, self.unchanged = length, min(self.unchanged, length)

    def _read_pieces(self, position: int) -> None:
        _, _, previous, stopped = self._after[-1]
        added: list[tuple[int, int, int]] = []
        for match in _PIECE.finditer(self._held, position):
            piece = match[0]
            if piece in _LINE_ENDS:
                tokens, piece, stopped = [SENTENCE_END], "", False
            else:
                if previous and _sentence_ends_between(previous, piece):
                    self._add(SENTENCE_END, added)
                tokens = self._tokens_in(piece)
                stopped = tokens[-1:] == [SENTENCE_END]
                tokens = tokens[:-1] if stopped else tokens
                piece = "" if piece[-1].isalnum() else piece
            for token in tokens:
                self._add(token, added)
            previous = piece
            self._stops.append(match.end())
            self._after.append((self.length + len(added), len(self._written), piece, stopped))
        if stopped:  # Until the next piece says otherwise.
            self._add(SENTENCE_END, added)
        length = self.length + len(added)
        if length > self.rows.shape[1]:
            self.rows = np.pad(self.rows, [(0, 0), (0, length)])
        if len(added) == 1:  # As after most key presses, and several times quicker.
            rows, place = self.rows, self.length
            rows[TOKEN, place], rows[NUMBER, place], rows[CASE, place] = added[0]
        elif added:
            self.rows.T[self.length : length] = added
        self.length = length

    def _tokens_in(self, piece: str) -> list[str]:
        if piece.isascii() and piece.isalnum():
            return [piece]
        if piece in MARKERS:
            return [piece if piece == MARKERS[UNKNOWN] else SENTENCE_END]
        tokens = tokens_of(piece)
        if self._lexicon.spaced_tokens and len(tokens) > 1:
            # The model may know the piece whole: "c++" is a word, and "so," a variant of one.
            lexicon = self._lexicon
            if lowered(piece) in lexicon.numbers:
                return [piece]
            if piece in lexicon.ids and sum(map(is_word, tokens)) < 2:
                return [piece, SENTENCE_END] if tokens[-1] == SENTENCE_END else [piece]
        return tokens

    def _add(self, written: str, added: list[tuple[int, int, int]]) -> None:
        lexicon, previous = self._lexicon, self._written[-1]
        if written == SENTENCE_END:
            if previous != SENTENCE_END:
                self._written.append(written)
                added.append((END, NO_WORD, Case.NOTHING))
            return
        token = lexicon.ids.get(written)
        word = written if token is None else lexicon.word_in(token)
        self._written.append(word or written)
        if not is_word(word):
            if token is not None or len(written) > 4:  # Punctuation that it never saw is left out.
                added.append((token or UNKNOWN, NO_WORD, Case.NOTHING))
            return
        number = lexicon.numbers.get(lower := lowered(word)) or lexicon.by_capitals.get(word)
        if number is None and lower[-1] == ".":  # Models of speech have "mr" for "Mr.".
            number = lexicon.numbers.get(lower[:-1])
        if number is None:
            token = number = self._new_number(lower)
        elif token is None or word == written:
            token = lexicon.token_for(word, number, previous == SENTENCE_END)
        case = case_of(word, previous)
        if word != lower and case >= Case.CAPITALS:
            self._capitals.setdefault(number, []).append((self.length + len(added), word, case))
        added.append((token, number, case))

    def _new_number(self, word: str) -> int:
        if word not in self._new_numbers:
            self._new_numbers[word] = self._lexicon.size + len(self._new_numbers)
            self._pending_words.append(word)
        return self._new_numbers[word]


def _sentence_ends_between(previous: str, piece: str) -> bool:
    """The tokenizer's answer, which may turn on the next word: `"Go!" she said`, `U.S. The`."""
    before = tokens_of(previous)
    size = len(before) - (before[-1:] == [SENTENCE_END])
    return tokens_of(f"{previous} {piece}")[size : size + 1] == [SENTENCE_END]


def _shared_length(old: str, new: str) -> int:
    length = min(len(old), len(new))
    if new.startswith(old) or old.startswith(new):
        return length
    return int((codes_of(old[:length]) != codes_of(new[:length])).argmax())
