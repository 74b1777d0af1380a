"""Which smoother to use, and how. docs/smoothing.md describes each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from burstlm.base.errors import BurstlmError

Method: TypeAlias = Literal[
    "kneser-ney",
    "katz",
    "good-turing",
    "witten-bell",
    "absolute",
    "jelinek-mercer",
    "add-k",
    "mle",
]
Form: TypeAlias = Literal["interpolated", "backoff", "flat"]

FORMS: dict[Method, tuple[Form, ...]] = {
    "kneser-ney": ("interpolated", "backoff"),
    "katz": ("backoff",),
    "good-turing": ("backoff", "interpolated", "flat"),
    "witten-bell": ("interpolated", "backoff", "flat"),
    "absolute": ("interpolated", "backoff", "flat"),
    "jelinek-mercer": ("interpolated",),
    "add-k": ("backoff", "interpolated", "flat"),
    "mle": ("interpolated",),
}
"""The forms that each method has, its default first."""

_METHODS_TAKING = {
    "discounts": ("kneser-ney", "absolute"),
    "k": ("add-k", "katz"),
    "weights": ("jelinek-mercer",),
}


@dataclass(frozen=True)
class Smoothing:
    method: Method = "kneser-ney"
    form: Form | None = None
    """Who gets the mass taken from seen words: every word by the shorter context (interpolated),
    unseen words by the shorter context (backoff), or unseen words evenly (flat)."""
    discounts: float | Sequence[float] | None = None
    """For kneser-ney and absolute, instead of estimates: one, or one each for counts 1, 2, 3+."""
    k: float | None = None
    """For add-k, what is added (1). For katz, the largest count that is discounted (5)."""
    weights: Sequence[float] | None = None
    """For jelinek-mercer, instead of learned ones: uniform (optional), unigram, bigram..."""
    cutoffs: Sequence[float] = ()
    """By order, leave out n-grams seen this often or less. The last serves all higher orders."""

    def __post_init__(self) -> None:
        if self.method not in FORMS:
            raise BurstlmError(f"There is no smoothing {self.method!r}. Use {', '.join(FORMS)}.")
        if self.form not in (None, *FORMS[self.method]):
            forms = " or ".join(FORMS[self.method])
            raise BurstlmError(f"{self.method} has no {self.form} form. Use {forms}.")
        for name, methods in _METHODS_TAKING.items():
            if getattr(self, name) is not None and self.method not in methods:
                raise BurstlmError(
                    f"{self.method} takes no {name}. Leave that out, or use {' or '.join(methods)}."
                )
        if self.k is not None:
            if self.method == "katz" and self.k not in range(2, 101):
                raise BurstlmError(f"Katz's k is {self.k}. Give a whole number from 2 to 100.")
            if not 1e-12 <= self.k <= 1e6:
                raise BurstlmError(f"k is {self.k}. Give a number from 1e-12 to 1e6.")
        cutoffs = list(self.cutoffs)
        if cutoffs != sorted(cutoffs) or not all(each >= 0 and each % 1 == 0 for each in cutoffs):
            raise BurstlmError(
                f"The cut-offs {cutoffs} cannot be used. Give whole numbers from 0 up that never "
                "fall, unigrams first, such as 0,0,1."
            )

    @property
    def chosen_form(self) -> Form:
        return self.form or FORMS[self.method][0]

    def cutoff(self, level: int) -> int:
        return int(self.cutoffs[min(level, len(self.cutoffs) - 1)]) if len(self.cutoffs) else 0

    def require_fits(self, order: int) -> None:
        if len(self.cutoffs) > order:
            raise BurstlmError(
                f"There are {len(self.cutoffs)} cut-offs for order {order}. Give at most {order}."
            )
        if self.weights is not None:
            if len(self.weights) not in (order, order + 1):
                raise BurstlmError(
                    f"There are {len(self.weights)} weights for order {order}. Give {order + 1}: "
                    "for the uniform distribution, the unigrams, the bigrams and so on."
                )
            require_shares_of_one(self.weights)


def require_shares_of_one(weights: Sequence[float]) -> None:
    """Rounded weights, such as three of 0.33, pass."""
    if not all(each >= 0 for each in weights) or not math.isclose(sum(weights), 1, abs_tol=0.011):
        raise BurstlmError(
            f"The weights {list(weights)} cannot be used. Give numbers from 0 up that sum to 1."
        )
