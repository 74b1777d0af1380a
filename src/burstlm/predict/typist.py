"""One person's place in one text, and the work that is kept from one key press to the next."""

import re

from burstlm.predict.candidates import Candidates
from burstlm.predict.document import Document
from burstlm.predict.forecast import Forecast
from burstlm.predict.general import General
from burstlm.predict.index import Typed, has_match
from burstlm.predict.language import Language
from burstlm.predict.lexicon import Lexicon
from burstlm.predict.personal import Personal
from burstlm.predict.profile import Profile
from burstlm.predict.writing import LONGEST_WORD, is_word
from burstlm.text.unfinished import unfinished_word

_LAST_PIECE = re.compile(r"\S*")  # Matched against the end of the text, reversed.


class Typist:
    """For one thread at a time."""

    def __init__(self, language: Language, profile: Profile | None) -> None:
        self._lexicon = lexicon = language.lexicon
        self.personal = Personal(lexicon, profile)
        self._document = Document(lexicon)
        self.general = General(language, self._document)
        self._candidates: Candidates | None = None
        self._forecast: Forecast | None = None

    def forecast(self, text: str, stop: int) -> Forecast:
        """For the word that starts at `stop`."""
        document, personal = self._document, self.personal
        if personal.refresh():
            self._candidates = self._forecast = None
        # Nothing stale may be left behind if this is interrupted.
        forecast, self._forecast = self._forecast, None
        if document.read(text, stop) or forecast is None:
            if (
                self._candidates is None
                or self._candidates.document_words is not document.new_words
            ):
                self._candidates = Candidates(self._lexicon, personal, document)
            self._candidates.update()
            forecast = Forecast(self._lexicon, self._candidates, document, self.general, personal)
        self._forecast = forecast
        return forecast


def word_being_typed(text: str, lexicon: Lexicon) -> tuple[str, int]:
    """The word that touches the end of the text, if one does, and where it starts."""
    piece = text[-2 * LONGEST_WORD :].rpartition(" ")[2]
    if piece.isascii() and (piece.isalnum() or not piece):
        return piece, len(text) - len(piece)
    piece = _LAST_PIECE.findall(piece[::-1])[0][::-1]
    prefix, start = unfinished_word(piece)
    # The model may have a word that goes on through what would otherwise end one: "c+", "e.".
    may_go_on = start and is_word(piece) and (lexicon.spaced_tokens or len(piece) == 2)
    if may_go_on and has_match(lexicon.index.address, *Typed.of(piece)):
        prefix, start = piece, 0
    return prefix, len(text) - len(piece) + start
