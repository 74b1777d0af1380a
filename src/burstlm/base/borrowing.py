"""`kernel` and `inline` for functions that only borrow arrays: they make none and return none.

Such functions need no reference counts, which Numba would otherwise update, atomically, for every
token that a branching loop passes on.
"""

from typing import Any

from burstlm.base import kernel as counting
from burstlm.base.kernel import Function


def kernel(function: Function) -> Function:
    return _borrowing(counting.kernel(function))


def inline(function: Function) -> Function:
    return _borrowing(counting.inline(function))


def _borrowing(dispatcher: Any) -> Any:
    dispatcher.targetoptions["_nrt"] = False
    return dispatcher
