"""Drawing sentences from any model that gives next-token distributions."""

from collections.abc import Callable

import numpy as np

from burstlm.base.arrays import Floats, Ids
from burstlm.base.errors import BurstlmError
from burstlm.text.markers import END


def sample_sentence(
    distribution: Callable[[Ids], Floats],
    tokens: Ids,
    random: np.random.Generator,
    temperature: float,
    max_tokens: int,
) -> list[int]:
    """The ids that finish the sentence which `tokens` ends in, without its END."""
    drawn: list[int] = []
    while len(drawn) < max_tokens:
        weights = distribution(np.concatenate([tokens, np.array(drawn, np.int32)]))
        if not weights.max() > 0:
            raise BurstlmError("The model gives no word any probability here. Run burstlm check.")
        if temperature != 1:
            weights = (weights / weights.max()) ** (1 / temperature) * (weights > 0)
        running = np.cumsum(weights, dtype=np.float64)
        token = int(running.searchsorted((1 - random.random()) * running[-1]))
        if token == END:
            break
        drawn.append(token)
    return drawn
