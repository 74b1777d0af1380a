"""Keeping the best few of many scores, in order, inside kernels."""

import numpy as np

from burstlm.base.arrays import Floats, Ids
from burstlm.base.kernel import inline


@inline
def offer(best: Ids, best_scores: Floats, item: int, score: float | np.float32) -> None:
    """Put an item that beats the last of a ranked list in its place. Ties go to the earlier."""
    place = len(best) - 1
    while place and best_scores[place - 1] < score:
        best[place], best_scores[place] = best[place - 1], best_scores[place - 1]
        place -= 1
    best[place], best_scores[place] = item, score
