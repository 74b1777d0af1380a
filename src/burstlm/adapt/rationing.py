"""How much text the adaptive parts can be fitted on, in so much memory."""

from dataclasses import replace

from burstlm.adapt.fitting import DEFAULT_BUDGET, LEAST_CORPUS, Budget
from burstlm.base import threads

LEAST_SHARE = 0.1
"""Of the n-gram's text. A gate that learns beside a far weaker n-gram trusts the real one too
little, and does worse than caches alone."""

# Bytes at the peak of fitting, as measured and then rounded up.
_FIXED = 100 << 20
_PER_WORD = 400
_PER_TOKEN_AND_ORDER = 22
_PER_COUNTED_TOKEN, _PER_COUNTED_TOKEN_AND_THREAD = 220, 30
_PER_EXAMPLE = 2200
_TOKENS_PER_EXAMPLE = 10  # One fold is then enough.


def ration(tokens: int, words: int, order: int, room: int) -> tuple[int, Budget] | None:
    """The size of a sample and the budget for it, or None if all the text can be used as usual.

    Sizes come in few steps, so that a small change in the memory available seldom changes a model.
    """

    def fits(size: int, budget: Budget) -> bool:
        # In a small text, the models of several folds are alive at once.
        alive = 2 if size < _TOKENS_PER_EXAMPLE * budget.gate else 1
        counted = _PER_COUNTED_TOKEN + _PER_COUNTED_TOKEN_AND_THREAD * threads.thread_count()
        models = size * order * _PER_TOKEN_AND_ORDER + min(size, budget.counted) * counted
        examples = min(size, budget.gate) * _PER_EXAMPLE
        return _FIXED + words * _PER_WORD + alive * models + examples <= room

    def budget_for(size: int) -> Budget:
        gate = min(size // _TOKENS_PER_EXAMPLE, DEFAULT_BUDGET.gate)
        return replace(DEFAULT_BUDGET, gate=gate, boost=min(gate, DEFAULT_BUDGET.boost))

    if tokens < LEAST_CORPUS or fits(tokens, DEFAULT_BUDGET):
        return None
    steps = [factor << shift for shift in range(15, 40) for factor in (2, 3)]
    sizes = [size for size in [*steps, tokens] if size <= tokens and fits(size, budget_for(size))]
    return max(sizes, default=0), budget_for(max(sizes, default=0))
