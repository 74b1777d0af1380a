"""What one person has taught the predictor. It belongs to no model, and works with any."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import regex

from burstlm.base.errors import BurstlmError, require_at_least
from burstlm.base.files import PathLike, require_writable
from burstlm.predict.counts import count_texts
from burstlm.predict.database import Database
from burstlm.predict.exchange import content_of, read_export, write_export
from burstlm.predict.folding import decomposed, key_of, lowered
from burstlm.predict.sensitive import has_secret
from burstlm.predict.tables import add_counts, remove_words
from burstlm.predict.writing import LONGEST_WORD, Case, is_english_i, is_word, tokens_of
from burstlm.text.decoding import utf8
from burstlm.text.layout import laid_out
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source, raw_blocks
from burstlm.text.tokenizer import Tokenizer

LONGEST_EXPANSION = 2000

_MARKS_AS_LINE_ENDS = bytes.maketrans(b"\xfe\xff", b"\n\n")


class LearnedWord(NamedTuple):
    word: str
    """As the person usually writes it."""
    uses: int


class Profile:
    """Opens the file at `path`, or creates it. Without a path, nothing leaves memory.

    Threads and processes can use one profile at once. Each change is on disk when it returns.
    """

    def __init__(self, path: PathLike | None = None) -> None:
        self.database = Database(path)
        self.path = self.database.path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def learn(self, text: str) -> int:
        """Count a finished text, in which "\\n" ends a sentence. Returns the words stored."""
        return self._learn([require_text(text, "The text to learn")])

    def import_documents(self, documents: Source, reading: Reading = DEFAULT_READING) -> int:
        """Learn from files, folders or a list of texts, read as `train` reads them."""
        return self._learn(_texts_of(documents, reading))

    def forget(self, word: str) -> bool:
        """Remove every trace of a word, in any case. Returns whether there was one.

        That takes in a block on it, possessives and compounds of it, and abbreviations with it.
        """
        word = _one_word(word, "forget")
        # In "don't", "don" is not a word of its own, but "ana" is in "ana's", "ana'll" and "d'ana".
        goes_on = r"[^\W_]|'(?!(?:s|d|ll|re|ve)\b)\w"
        has_it = regex.compile(rf"(?<![^\W_]){regex.escape(word)}(?!{goes_on})").search
        with self.database.writing() as tables:
            near = tables.execute("SELECT id, word FROM words WHERE instr(word, ?)", [word])
            ids = [word_id for word_id, stored in near.fetchall() if has_it(stored)]
            blocks = [(each,) for each in self.blocked() if has_it(each)]
            shorts = [
                (short,)
                for short, expansion in self.abbreviations().items()
                if has_it(lowered(f"{short} {expansion}"))
            ]
            remove_words(tables, ids)
            tables.executemany("DELETE FROM blocked WHERE word = ?", blocks)
            tables.executemany("DELETE FROM abbreviations WHERE short = ?", shorts)
        self.database.scrub()  # Even if nothing was found: an earlier try may have been cut short.
        return bool(ids or blocks or shorts)

    def block(self, word: str) -> None:
        """Never suggest or learn this word, in any case, until it is unblocked or forgotten."""
        with self.database.writing() as tables:
            _block(tables, _one_word(word, "block"))

    def unblock(self, word: str) -> bool:
        """Returns whether the word was blocked."""
        with self.database.writing() as tables:
            gone = tables.execute(
                "DELETE FROM blocked WHERE word = ?", [_one_word(word, "unblock")]
            )
            return gone.rowcount > 0

    def abbreviate(self, short: str, expansion: str | None) -> None:
        """Offer `expansion` when `short` is typed, in any case. None removes the abbreviation."""
        with self.database.writing() as tables:
            if expansion is None:
                short = lowered(_unspaced(short, "abbreviate"))
                tables.execute("DELETE FROM abbreviations WHERE short = ?", [short])
            else:
                _abbreviate(tables, short, expansion)

    def words(self, prefix: str = "", limit: int | None = None) -> list[LearnedWord]:
        """The learned words that start with `prefix`, most used first."""
        require_at_least(0, limit=limit or 0)
        key = key_of(decomposed(lowered(prefix)))
        with self.database.reading() as tables:
            rows = tables.execute("SELECT id, word, count FROM words ORDER BY count DESC, word")
            found = [row for row in rows if not key or key_of(decomposed(row[1])).startswith(key)]
            spellings = spellings_since(tables, 0)
        return [
            LearnedWord(_usual(spellings.get(word_id)) or word, count)
            for word_id, word, count in found[:limit]
        ]

    def blocked(self) -> list[str]:
        return [word for (word,) in self.database.query("SELECT word FROM blocked ORDER BY word")]

    def abbreviations(self) -> dict[str, str]:
        return dict(
            self.database.query("SELECT short, expansion FROM abbreviations ORDER BY short")
        )

    def export(self, path: PathLike) -> None:
        """Write everything to a JSON file that only its owner can read."""
        require_writable(path)
        if self.path and self.path.resolve() == Path(path).resolve():
            raise BurstlmError(f"{path} is the profile itself. Give another name to export to.")
        with self.database.reading() as tables:
            content = content_of(tables)
        write_export(path, content)

    def import_profile(self, path: PathLike) -> int:
        """Add an exported profile to this one. Returns how many uses of words it stored."""
        exported = read_export(path)
        with self.database.writing() as tables:
            for word in exported.blocked:
                _block(tables, _one_word(word, "block"))
            for short, expansion in exported.abbreviations.items():
                _abbreviate(tables, short, expansion)
            return add_counts(tables, exported.counts)

    def _learn(self, texts: Iterable[str]) -> int:
        counts = count_texts(texts)
        if not counts.words:
            return 0
        with self.database.writing() as tables:
            return add_counts(tables, counts)


def spellings_since(
    tables: sqlite3.Connection, revision: int
) -> dict[int, Counter[tuple[str, Case]]]:
    """For each word that has changed and was ever written with capitals, all its spellings."""
    found: dict[int, Counter[tuple[str, Case]]] = defaultdict(Counter)
    for word_id, spelling, kind, count in tables.execute(
        "SELECT id, spelling, kind, spellings.count FROM words JOIN spellings USING (id)"
        " WHERE revision > ? AND EXISTS"
        " (SELECT 1 FROM spellings AS other WHERE other.id = words.id AND other.kind > ?)",
        [revision, int(Case.SMALL)],
    ):
        found[word_id][spelling, Case(kind)] = count
    return found


def require_text(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise BurstlmError(f"{name} must be a string, not {type(text).__name__}.")
    return text


def _usual(spellings: Counter[tuple[str, Case]] | None) -> str | None:
    ranked = (spellings or Counter()).most_common()
    telling = (form for (form, case), _ in ranked if case != Case.OPENING or is_english_i(form))
    return next(telling, None)


def _unspaced(text: str, action: str) -> str:
    """Errors never quote it: it may be private, and they may be logged."""
    text = utf8(require_text(text, f"The word to {action}")).decode().strip()
    if len(text.split()) != 1 or len(text) > LONGEST_WORD:
        raise BurstlmError(f"Give one word to {action}, of up to {LONGEST_WORD} characters.")
    return text


def _one_word(text: str, action: str) -> str:
    words = list(filter(is_word, tokens_of(text := _unspaced(text, action))))
    if not words:
        raise BurstlmError(f"Give one word to {action}, with a letter or a digit in it.")
    # "word," means "word", but a model may have "c++" and "and/or" as words.
    return lowered(words[0] if len(words) == 1 and text[-1] not in "+#" else text)


def _block(tables: sqlite3.Connection, word: str) -> None:
    tables.execute("INSERT OR IGNORE INTO blocked VALUES (?)", [word])
    learned = tables.execute("SELECT id FROM words WHERE word = ?", [word]).fetchall()
    remove_words(tables, list(chain(*learned)))


def _abbreviate(tables: sqlite3.Connection, short: str, expansion: str) -> None:
    expansion = utf8(require_text(expansion, "An expansion")).decode().strip()
    if not 0 < len(expansion) <= LONGEST_EXPANSION:
        raise BurstlmError(f"Give an expansion of 1 to {LONGEST_EXPANSION:,} characters.")
    if has_secret(expansion):
        raise BurstlmError(
            "Part of this expansion looks like a password, a card number or a key, so it was not "
            "stored. Leave that part out, or give it to Predictor(abbreviations=...)."
        )
    row = [lowered(_unspaced(short, "abbreviate")), expansion]
    tables.execute("INSERT OR REPLACE INTO abbreviations VALUES (?, ?)", row)


def _texts_of(documents: Source, reading: Reading) -> Iterator[str]:
    """With hard wraps undone."""
    for block in raw_blocks(documents, Tokenizer("text"), reading):
        text = laid_out(block.text, block.blank_line, unwrap=True)
        yield text.translate(_MARKS_AS_LINE_ENDS).replace(b"\x7f", b"").decode()
