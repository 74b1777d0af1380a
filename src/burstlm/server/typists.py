"""What a server holds for its clients: the work on each one's text, and what each has taught it."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from burstlm.base.errors import BurstlmError
from burstlm.predict.language import Language
from burstlm.predict.predictor import Predictor
from burstlm.predict.profile import Profile

SHORTEST_SECRET = 16

_OPENING = 128  # A shorter text costs little to read again.
_PROFILE_BYTES, _ALL_PROFILES_BYTES = 32 << 20, 256 << 20
_CONNECTION_BYTES = 128 << 10
_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_MOST_DECODERS = 4

_Predictors = OrderedDict[tuple[str, str], Predictor]


class Typists:
    """Any thread may call it.

    With `profile`, every client is that one person. Without, each learns into memory of its own,
    which its name unlocks. If `trusted`, one app is the only caller, so names need not be secret.
    The work of `most` typists is kept; any others get the same answers, more slowly.
    """

    def __init__(
        self,
        language: Language,
        profile: Profile | None = None,
        *,
        most: int = 64,
        trusted: bool = False,
    ) -> None:
        self.language, self.shared_profile = language, profile
        self._most, self._trusted = most, trusted
        self._lock = threading.Lock()
        # Each has the least recently used first.
        self._predictors: _Predictors = OrderedDict()
        self._decoders: _Predictors = OrderedDict()
        self._profiles: OrderedDict[str, Profile] = OrderedDict()
        self._sizes: dict[str, int] = {}

    def predictor(self, client: str, text: str) -> Predictor:
        """Answers never depend on what a predictor read before, so the choice is about speed."""
        return self._among(self._predictors, self._most, client, text)

    def decoder(self, client: str, text: str) -> Predictor:
        """For whole texts. That is seldom asked, and would double what each typist holds."""
        return self._among(self._decoders, _MOST_DECODERS, client, text)

    @contextmanager
    def profile(self, client: str, adding: bool = False) -> Iterator[Profile]:
        """To read or change. A full one can still be reviewed, and made to forget."""
        if self.shared_profile:
            yield self.shared_profile
            return
        profile = self._in_memory(client, adding)
        try:
            yield profile
        finally:
            self._weigh(client, profile)

    def _among(self, kept: _Predictors, most: int, client: str, text: str) -> Predictor:
        # Nameless typists are told apart by how their documents begin.
        key = client, "" if client or len(text) < _OPENING else text[:_OPENING]
        with self._lock:
            if client in self._profiles:
                self._profiles.move_to_end(client)
            if key not in kept:
                profile = self.shared_profile or self._profiles.get(client)
                kept[key] = Predictor(self.language, profile)
                if len(kept) > most:
                    kept.popitem(last=False)
            kept.move_to_end(key)
            return kept[key]

    def _in_memory(self, client: str, adding: bool) -> Profile:
        if len(client) < SHORTEST_SECRET and not self._trusted:
            raise BurstlmError(
                f'Give "client", a random name of {SHORTEST_SECRET} characters or more, such as a '
                "UUID, so that nobody else can read what is learned. Or serve with --profile FILE."
            )
        with self._lock:
            if adding and self._sizes.get(client, 0) > _PROFILE_BYTES:
                raise BurstlmError(
                    f"This client has filled its {_PROFILE_BYTES >> 20} MB of memory, so nothing "
                    "was stored. Serve with --profile FILE, which has no limit."
                )
            if client not in self._profiles:
                self._profiles[client] = Profile()
                self._drop_predictors(client)
            self._profiles.move_to_end(client)
            return self._profiles[client]

    def _weigh(self, client: str, profile: Profile) -> None:
        size = _CONNECTION_BYTES + profile.database.query(_SIZE)[0][0]
        with self._lock:
            if client in self._profiles:
                self._sizes[client] = size
            while sum(self._sizes.values()) > _ALL_PROFILES_BYTES:
                # It is not closed, since a request may be using it.
                idlest, _ = self._profiles.popitem(last=False)
                self._sizes.pop(idlest, None)
                self._drop_predictors(idlest)

    def _drop_predictors(self, client: str) -> None:
        for kept in self._predictors, self._decoders:
            for key in [key for key in kept if key[0] == client]:
                del kept[key]
