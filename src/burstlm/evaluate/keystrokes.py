"""Keystroke savings: the share of key presses that suggestions spare a typist who misses none."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from burstlm import __version__
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import progress
from burstlm.evaluate.keystrokes_baseline import SimplePredictor
from burstlm.evaluate.keystrokes_rules import Conventions, Step, steps_of
from burstlm.model import Model
from burstlm.predict.folding import lowered
from burstlm.predict.language import Language
from burstlm.predict.predictor import Predictor
from burstlm.predict.suggestions import cuts_short
from burstlm.text.layout import laid_out
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source, raw_blocks
from burstlm.text.spaced import DOCUMENT_END, PARAGRAPH_END
from burstlm.text.tokenizer import Tokenizer

Suggest = Callable[[str, int], Sequence[str]]
"""The words to offer for the text before the cursor, and the size of the window."""

LARGEST_WINDOW = 1000


@dataclass(frozen=True)
class Keystrokes:
    """Savings and limits are percentages of `unaided_keys`."""

    words: int
    unaided_keys: int
    pressed_keys: dict[int, int]
    """By the size of the window."""
    savings: dict[int, float]
    baseline: dict[int, float] | None
    """The savings of Trnka's simple predictor."""
    theoretical_limit: float
    """If every word were offered at the first chance."""
    vocabulary_limit: float
    """If every word of the model, the word list and the profile were."""
    document_limit: float
    """If those were, and also each word that the document has had."""
    settings: dict[str, Any]


def keystrokes(
    predictor: Predictor | Model | Language | PathLike | None,
    text: Source,
    *,
    windows: Iterable[int] = range(1, 11),
    conventions: Conventions | None = None,
    skip_passed: bool = False,
    baseline: bool = True,
    reading: Reading = DEFAULT_READING,
) -> Keystrokes:
    """Type a text with a predictor. Nothing is learned, or remembered between documents.

    Unless `reading` says otherwise, a blank line in a plain file ends a document.
    """
    sizes = sorted(set(windows))
    if not sizes or sizes[0] < 1 or sizes[-1] > LARGEST_WINDOW:
        raise BurstlmError(f"The windows are {sizes}. Give sizes of 1 to {LARGEST_WINDOW:,}.")
    if not isinstance(predictor, Predictor):
        predictor = Predictor(predictor)
    prose = predictor.model.tokenizer.kind == "text"
    rules = (conventions or Conventions()).for_text(prose)
    documents = [steps_of(lines, rules) for lines in documents_of(text, reading, unwrap=prose)]
    steps = [step for document in documents for step in document]
    if not any(step.word for step in steps):
        raise BurstlmError("The text to type has no words. Check its path and its format.")
    unaided = sum(step.unaided for step in steps)

    def saved(pressed: int) -> float:
        return 100 * (1 - pressed / unaided)

    def limit(offered: Iterable[bool]) -> float:
        return saved(sum(map(rules.fewest_keys, steps, offered)))

    pressed = type_documents(_lists_of(predictor, skip_passed), documents, sizes, rules)
    simple = None
    if baseline:
        simple = type_documents(
            SimplePredictor(predictor.language).suggest, documents, sizes, rules
        )
    known = _known_words(predictor)
    return Keystrokes(
        words=sum(bool(step.word) for step in steps),
        unaided_keys=unaided,
        pressed_keys=pressed,
        savings={size: saved(keys) for size, keys in pressed.items()},
        baseline=None if simple is None else {size: saved(keys) for size, keys in simple.items()},
        theoretical_limit=limit(True for _ in steps),
        vocabulary_limit=limit(lowered(step.word) in known for step in steps),
        document_limit=limit(_known_or_met(documents, known)),
        settings={
            "model": predictor.model.checksum,
            **asdict(rules),
            "skip_passed": skip_passed,
            "withheld_words": len(predictor.language.lexicon.withheld),
            "profile_words": sum(word.uses for word in predictor.profile.words()),
            "documents": len(documents),
            "version": __version__,
        },
    )


def type_documents(
    suggest: Suggest,
    documents: Sequence[Sequence[Step]],
    windows: Sequence[int],
    rules: Conventions,
) -> dict[int, int]:
    """The keys pressed with each size of window. Larger windows are asked for first."""
    pressed = dict.fromkeys(windows, 0)
    with progress("Typing", sum(map(len, documents))) as advance:
        for document in documents:
            text = ""
            for step in document:
                waiting = sorted(windows, reverse=True)
                for typed in range(rules.first_chance, len(step.word)):
                    before_cursor = text + step.word[:typed]
                    for size in waiting.copy():
                        if rules.is_among(step.word, suggest(before_cursor, size)[:size]):
                            pressed[size] += rules.keys_if_taken(step, typed)
                            waiting.remove(size)
                    if not waiting:
                        break
                for size in waiting:
                    pressed[size] += step.unaided
                text += step.word + step.after
                advance(1)
    return pressed


def documents_of(text: Source, reading: Reading, unwrap: bool) -> list[list[str]]:
    """The lines of each document."""
    blocks = raw_blocks(text, Tokenizer("whitespace"), reading)
    whole = b"".join(laid_out(block.text, block.blank_line, unwrap) for block in blocks)
    whole = whole.replace(bytes([PARAGRAPH_END]), b"\n").replace(b"\x7f", b"")
    documents = (part.decode() for part in whole.split(bytes([DOCUMENT_END])))
    return [document.split("\n") for document in documents if document.strip()]


def _lists_of(predictor: Predictor, skip_passed: bool) -> Suggest:
    """A smaller window is cut from a larger one's list, where that is the same as asking."""
    last_text, last_words, last_size = "", list[str](), 0

    def suggest(text: str, size: int) -> Sequence[str]:
        nonlocal last_text, last_words, last_size
        if size > last_size or text != last_text:
            offered = predictor.suggest(text, size, skip_passed=skip_passed)
            last_text, last_words = text, [suggestion.word for suggestion in offered]
            last_size = size if not skip_passed and cuts_short(offered, text) else 0
        return last_words

    return suggest


def _known_words(predictor: Predictor) -> set[str]:
    language, profile = predictor.language, predictor.profile
    known = {*language.lexicon.numbers, *language.word_list.index.words} - language.lexicon.withheld
    return known.union(lowered(each.word) for each in profile.words()).difference(profile.blocked())


def _known_or_met(documents: Iterable[Sequence[Step]], known: set[str]) -> Iterator[bool]:
    for document in documents:
        met = set()
        for step in document:
            word = lowered(step.word)
            yield word in known or word in met
            met.add(word)
