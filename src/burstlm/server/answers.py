"""What requests answer with. The docstrings are the API's reference."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from burstlm.predict.channels.draft import Change
from burstlm.predict.provenance import Source
from burstlm.predict.suggestions import Suggestion


class Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Failure(Answer):
    error: str
    """The cause and the remedy."""


class Offer(Answer):
    # Strings, not offsets: JavaScript counts UTF-16 units, Python code points, and Go bytes.
    word: str
    """What to show."""
    probability: float
    """That this comes next, before any of it was typed."""
    source: Source
    """What the word chiefly owes its place to."""
    replaces: str
    """To take the suggestion, remove this from the end of the text."""
    insert: str
    """Then add this, which is the word with the spaces that it needs."""

    @classmethod
    def of(cls, suggestion: Suggestion, text: str) -> Self:
        word, probability, source, start, end = suggestion
        near = max(start - 2, 0)  # Spacing turns on no more, and the text may be long.
        moved = Suggestion(word, probability, source, start - near, end - near)
        insert = moved.apply(text[near:end])[moved.start :]
        return cls(
            word=word, probability=probability, source=source, replaces=text[start:], insert=insert
        )


class Offers(Answer):
    suggestions: list[Offer]
    """Best first."""

    @classmethod
    def of(cls, suggestions: list[Suggestion], text: str) -> Self:
        return cls(suggestions=[Offer.of(each, text) for each in suggestions])


class NextCharacters(Answer):
    characters: dict[str, float]
    """Probabilities, likeliest first and in lower case. A space ends the word."""


class Reason(Answer):
    word: str
    probability: float
    """The five shares of it that follow sum to one, unless it is zero."""
    ngram: float
    """The last few words."""
    history: float
    """The document so far."""
    neighbours: float
    """The training documents that are most like this one."""
    classes: float
    """Words of the same kind."""
    profile: float
    """What has been learned."""
    uses_in_document: int
    uses_in_profile: int


class Explanation(Answer):
    reasons: list[Reason]
    """One for each word asked about."""


class Sentence(Answer):
    text: str


class Piece(Answer):
    typed: str
    corrected: str


class Correction(Answer):
    text: str
    """With every change made."""
    pieces: list[Piece]
    """The whole text in order, cut so that each change is a piece of its own."""

    @classmethod
    def of(cls, changes: list[Change], text: str) -> Self:
        pairs, done = [], 0
        for change in changes:
            pairs += [(text[done : change.start],) * 2, (change.typed, change.replacement)]
            done = change.end
        pairs.append((text[done:],) * 2)
        pieces = [Piece(typed=old, corrected=new) for old, new in pairs if old or new]
        return cls(text="".join(piece.corrected for piece in pieces), pieces=pieces)


class ScoredToken(Answer):
    token: str
    log10: float | None
    length: int
    """Of the longest listed n-gram that ends in this token."""
    unknown: bool


class Scores(Answer):
    log10: float | None
    """The sum over the tokens. Null stands for a probability of zero."""
    tokens: list[ScoredToken]
    """With </s> after each sentence."""


class Learned(Answer):
    words_learned: int


class Found(Answer):
    found: bool
    """Whether there was anything to remove."""


class Done(Answer):
    done: bool = True


class LearnedWord(Answer):
    word: str
    uses: int


class Contents(Answer):
    words: list[LearnedWord]
    """Most used first."""
    total: int
    """How many words have the prefix, listed or not."""
    blocked: list[str]
    abbreviations: dict[str, str]


class About(Answer):
    version: str
    order: int
    vocabulary: int
    adaptive: bool
    saved: bool
    """Whether what is learned goes to a file. If not, it ends with the server."""
