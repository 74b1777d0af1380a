"""The models by name, and the values that fitting tries for each setting."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from burstlm.base.errors import BurstlmError

Settings: TypeAlias = dict[str, Any]

_WINDOWS = (100, 200, 500, 1000, 2000)

TRIED: dict[str, dict[str, tuple[float, ...]]] = {
    "ngram": {},
    "additive": {},
    "flat": {"window": _WINDOWS},
    "linear": {"window": _WINDOWS},
    "exponential": {"rate": (0.95, 0.98, 0.99, 0.995, 0.998, 0.999)},
    "jelinek": {"window": _WINDOWS[1:], "order": (3,)},
    "kept": {"window": (100_000,), "order": (3,)},
    "case-based": {"window": _WINDOWS[1:4]},
    "neighbourhood": {"window": _WINDOWS[1:4], "neighbours": (20,)},
    "topics": {"topics": (100,), "order": (3,)},
    "skip": {"distance": (3,)},
    "classes": {"classes": (200,), "order": (5,)},
    "pos": {"order": (3,)},
    "pos-cache": {"window": _WINDOWS[2:], "order": (3,)},
}
NEED_TAGS = ("pos", "pos-cache")

_RANGES = {
    "window": (1, 100_000),
    "rate": (0.01, 0.9999),
    "order": (1, 9),
    "neighbours": (1, 1000),
    "topics": (1, 1000),
    "distance": (2, 5),
    "classes": (1, 2000),
}


class Part(NamedTuple):
    """One model of a sum such as `classes+flat:window=300`."""

    name: str
    given: tuple[tuple[str, float], ...]

    def candidates(self) -> Iterator[Settings]:
        tried = TRIED[self.name] | {setting: (value,) for setting, value in self.given}
        return (dict(zip(tried, values, strict=True)) for values in product(*tried.values()))


def parts_of(description: str, tagged: bool) -> list[Part]:
    parts = []
    for text in description.split("+"):
        name, *given = (each.strip() for each in text.lower().split(":"))
        if name not in TRIED:
            raise BurstlmError(f"There is no model {name!r}. Use {', '.join(TRIED)}.")
        if name in NEED_TAGS and not tagged:
            raise BurstlmError(f"{name} needs parts of speech. Give word/TAG text, and --tagged.")
        parts.append(Part(name, tuple(_setting(name, each) for each in given)))
    return parts


def described(name: str, settings: Mapping[str, float]) -> str:
    """What `parts_of` reads as exactly this model."""
    return ":".join([name, *(f"{setting}={value}" for setting, value in settings.items())])


def _setting(name: str, text: str) -> tuple[str, float]:
    setting, _, spelled = (each.strip() for each in text.partition("="))
    if setting not in TRIED[name]:
        known = " and ".join(TRIED[name]) or "none"
        raise BurstlmError(f"{name} has no setting {setting!r}. It has {known}.")
    least, most = _RANGES[setting]
    try:
        if least <= (value := type(least)(spelled)) <= most:
            return setting, value
    except ValueError:
        pass
    kind = "a whole number" if isinstance(least, int) else "a number"
    raise BurstlmError(f"{name}'s {setting} is {spelled!r}. Give {kind} from {least} to {most}.")
