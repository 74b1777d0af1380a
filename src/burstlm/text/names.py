"""Where each document of a corpus came from."""

from dataclasses import dataclass

import numpy as np

from burstlm.base.arrays import Indexes
from burstlm.text.sources import Origin


@dataclass(frozen=True)
class DocumentNames:
    origins: list[Origin]
    origin_of: Indexes
    places: Indexes
    """Each document's place in its origin, from 0."""

    @classmethod
    def of(cls, origins: list[tuple[int, Origin]], marks: Indexes) -> "DocumentNames":
        """Origins and documents are both given by the number of document marks before them."""
        firsts = np.array([first for first, _ in origins], np.int64)
        origin_of = np.searchsorted(firsts, marks, "right") - 1
        skips_empty = np.array([origin.unit == "document" for _, origin in origins], bool)
        places = np.where(
            skips_empty[origin_of],
            np.arange(len(marks)) - np.searchsorted(marks, firsts)[origin_of],
            marks - firsts[origin_of],
        )
        return cls([origin for _, origin in origins], origin_of, places)

    def name(self, index: int) -> str:
        origin, place = self.origins[self.origin_of[index]], int(self.places[index])
        if origin.unit == "file":
            return origin.name
        if place < len(origin.ids) and origin.ids[place] not in (None, ""):
            return str(origin.ids[place])
        if not origin.name:
            return f"document {place + 1}"
        return f"{origin.name}, {origin.unit} {place + 1}"

    def select(self, indexes: Indexes) -> "DocumentNames":
        return DocumentNames(self.origins, self.origin_of[indexes], self.places[indexes])
