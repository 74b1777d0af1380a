"""Every request, defined once for HTTP, JSON lines and the reference, which quotes docstrings."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_snake

from burstlm import __version__
from burstlm.predict.channels.layouts import LAYOUTS
from burstlm.predict.predictor import Predictor
from burstlm.predict.writing import LONGEST_WORD
from burstlm.server import answers
from burstlm.server.typists import Typists

_STRETCH = 1 << 16  # Characters: several times as many as suggestions depend on.


def _recent(text: str) -> str:
    """Bounds the work on a text with few words. The cut moves seldom, so that work is reused."""
    return text[max(len(text) // _STRETCH - 1, 0) * _STRETCH :]


Document = Annotated[str, AfterValidator(_recent)]
Word = Annotated[str, Field(max_length=2000)]
Passage = Annotated[str, Field(max_length=100_000)]
# Rounded, since a far smaller one would underflow in the decoder.
Chance = Annotated[float, Field(ge=0, le=0.5), AfterValidator(lambda chance: round(chance, 12))]
Count = Annotated[int, Field(ge=0, le=100)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)
    example: ClassVar[dict[str, Any]] = {}
    decodes: ClassVar[bool] = False
    """Whether it needs one of the typists' decoders."""

    client: Annotated[str, Field(max_length=128)] = ""
    """A random name for this typist, such as a UUID. It keeps their work and words apart."""

    def is_quick(self) -> bool:
        """Whether it takes so little time that others may as well wait for it."""
        return False

    @abstractmethod
    def answer(self, typists: Typists) -> answers.Answer: ...


class _AtCursor(Request):
    text: Document
    """The whole document before the cursor. Letters at its very end are being typed."""

    def is_quick(self) -> bool:
        return True

    def predictor(self, typists: Typists) -> Predictor:
        return typists.predictor(self.client, self.text)


class _OnKeypad(Request):
    before: Document = ""
    """The document so far. Its last word is finished."""
    layout: Word = "phone"
    """phone, four, fingers, or each key with its letters, as in "1=abc 2=def"."""
    wrong_keys: Chance = 0.0
    """The chance that a key is a slip."""


class _OneWord(Request):
    example: ClassVar = {"word": "zorblat"}

    word: Word
    """In any case."""


class Suggest(_AtCursor):
    """Words to complete the one being typed, or to come next. Nothing is stored."""

    example: ClassVar = {"text": "I would like a cup of t", "k": 3}

    k: Count = 5
    """How many at most."""
    skip_passed: bool = False
    """Leave out the words that were offered for this word's earlier letters."""

    def answer(self, typists: Typists) -> answers.Offers:
        found = self.predictor(typists).suggest(self.text, self.k, skip_passed=self.skip_passed)
        return answers.Offers.of(found, self.text)


class Phrases(_AtCursor):
    """Completions of two words or more, where any are likely enough."""

    example: ClassVar = {"text": "Thank you. How "}

    k: Annotated[int, Field(ge=0, le=10)] = 3
    """How many at most."""
    most_words: Annotated[int, Field(ge=2, le=8)] = 4

    def answer(self, typists: Typists) -> answers.Offers:
        found = self.predictor(typists).phrases(self.text, self.k, self.most_words)
        return answers.Offers.of(found, self.text)


class Characters(_AtCursor):
    """The probability of each next character, for keyboards that scan or resize their keys."""

    example: ClassVar = {"text": "I would li"}

    def answer(self, typists: Typists) -> answers.NextCharacters:
        return answers.NextCharacters(characters=self.predictor(typists).next_characters(self.text))


class Explain(_AtCursor):
    """Why words were suggested."""

    example: ClassVar = {"text": "I would like a cup of t", "words": ["tea"]}

    words: Annotated[list[Word], Field(max_length=100)]
    """Suggested for this text."""

    def answer(self, typists: Typists) -> answers.Explanation:
        explain = self.predictor(typists).explain
        return answers.Explanation(
            reasons=[
                answers.Reason(word=word, **explain(self.text, word)._asdict())
                for word in self.words
            ]
        )


class Keypad(_OnKeypad):
    """Words for the keys of one word, on a keypad with several letters to a key."""

    example: ClassVar = {"keys": "4663", "before": "I want to go ", "k": 3}

    keys: Annotated[str, Field(max_length=LONGEST_WORD)]
    k: Count = 5
    """How many at most."""

    def is_quick(self) -> bool:
        return self.layout in LAYOUTS  # Any other may have to be indexed first.

    def answer(self, typists: Typists) -> answers.Offers:
        found = typists.predictor(self.client, self.before).keypad(
            self.keys, self.before, self.k, layout=self.layout, wrong_keys=self.wrong_keys
        )
        return answers.Offers.of(found, self.before)


class KeypadSentence(_OnKeypad):
    """The likeliest text for the keys of several words. Later words help with earlier ones."""

    example: ClassVar = {"keys": "4 9268 86 46 4663"}
    decodes: ClassVar = True

    keys: Passage
    """With a space between words."""

    def answer(self, typists: Typists) -> answers.Sentence:
        text = typists.decoder(self.client, self.before or self.keys).keypad_sentence(
            self.keys, self.before, layout=self.layout, wrong_keys=self.wrong_keys
        )
        return answers.Sentence(text=text)


class Correct(Request):
    """A text with its spelling corrected, and its case, punctuation and spacing kept."""

    example: ClassVar = {"text": "I wnat a peace of cake."}
    decodes: ClassVar = True

    text: Passage
    before: Document = ""
    """What comes before the text. It is context, and is not corrected."""
    resegment: bool = True
    """Whether spaces may be added, moved and removed."""

    def answer(self, typists: Typists) -> answers.Correction:
        predictor = typists.decoder(self.client, self.before or self.text)
        changes = predictor.corrections(self.text, self.resegment, before=self.before)
        return answers.Correction.of(changes, self.text)


class Score(Request):
    """The log10 probability of a text under the plain n-gram, as `burstlm score` gives it."""

    example: ClassVar = {"text": "I would like some tea."}

    text: Passage
    """One sentence or more."""

    def is_quick(self) -> bool:
        return len(self.text) < 1000

    def answer(self, typists: Typists) -> answers.Scores:
        model = typists.language.model
        tokens = [answers.ScoredToken(**each._asdict()) for each in model.score_tokens(self.text)]
        return answers.Scores(log10=model.score(self.text), tokens=tokens)


class Learn(Request):
    """Add a finished text to the profile, less anything that looks like a password or a number."""

    example: ClassVar = {"text": "Please call Zorblat today."}

    text: Annotated[str, Field(max_length=1_000_000)]
    """Send each text once: every use of a word counts."""

    def answer(self, typists: Typists) -> answers.Learned:
        with typists.profile(self.client, adding=True) as profile:
            return answers.Learned(words_learned=profile.learn(self.text))


class Words(Request):
    """What the profile holds: learned words, blocked words and abbreviations."""

    example: ClassVar = {"prefix": "z"}

    prefix: Word = ""
    """Only the learned words that start so."""
    limit: Annotated[int, Field(ge=0, le=1_000_000)] = 1000
    """How many of them at most."""

    def answer(self, typists: Typists) -> answers.Contents:
        with typists.profile(self.client) as profile:
            found = profile.words(self.prefix)
            return answers.Contents(
                words=[answers.LearnedWord(**each._asdict()) for each in found[: self.limit]],
                total=len(found),
                blocked=profile.blocked(),
                abbreviations=profile.abbreviations(),
            )


class Forget(_OneWord):
    """Remove every trace of a word from the profile, a block on it included."""

    def answer(self, typists: Typists) -> answers.Found:
        with typists.profile(self.client) as profile:
            return answers.Found(found=profile.forget(self.word))


class Block(_OneWord):
    """Never suggest or learn a word."""

    def answer(self, typists: Typists) -> answers.Done:
        with typists.profile(self.client, adding=True) as profile:
            profile.block(self.word)
        return answers.Done()


class Unblock(_OneWord):
    """Lift the block on a word."""

    def answer(self, typists: Typists) -> answers.Found:
        with typists.profile(self.client) as profile:
            return answers.Found(found=profile.unblock(self.word))


class Abbreviate(Request):
    """Offer a longer text whenever a short one is typed."""

    example: ClassVar = {"short": "hru", "expansion": "How are you?"}

    short: Word
    """One word, in any case."""
    expansion: Word | None
    """Null removes the abbreviation."""

    def answer(self, typists: Typists) -> answers.Done:
        with typists.profile(self.client, adding=self.expansion is not None) as profile:
            profile.abbreviate(self.short, self.expansion)
        return answers.Done()


class Info(Request):
    """The model being served, and whether what is learned is saved."""

    def answer(self, typists: Typists) -> answers.About:
        model, profile = typists.language.model, typists.shared_profile
        return answers.About(
            version=__version__,
            order=model.order,
            vocabulary=len(model.parts.vocabulary) - 1,
            adaptive=model.adaptive is not None,
            saved=bool(profile and profile.path),
        )


REQUESTS: dict[str, type[Request]] = {
    to_snake(kind.__name__): kind
    for kinds in (
        (Suggest, Phrases, Characters, Explain, Keypad, KeypadSentence, Correct, Score),
        (Learn, Words, Forget, Block, Unblock, Abbreviate, Info),
    )
    for kind in kinds
}
