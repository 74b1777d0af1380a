"""From a model's name and settings to its component."""

from burstlm.classic.caches import (
    LONGEST_WINDOW,
    Cache,
    exponential_decay,
    flat_decay,
    linear_decay,
)
from burstlm.classic.cases import Cases
from burstlm.classic.classes import Classes
from burstlm.classic.evidence import Component
from burstlm.classic.material import Material
from burstlm.classic.names import Settings
from burstlm.classic.ngrams import Plain
from burstlm.classic.skips import Skips
from burstlm.classic.topics import Topics


def build(name: str, settings: Settings, text: Material) -> Component:
    tokens, window, order = text.corpus.tokens, settings.get("window", 0), settings.get("order", 1)
    match name:
        case "additive":
            return Cache(flat_decay(LONGEST_WINDOW))
        case "flat" | "jelinek" | "kept":
            return Cache(flat_decay(window), order, across_documents=name == "kept")
        case "linear":
            return Cache(linear_decay(window))
        case "exponential":
            return Cache(exponential_decay(settings["rate"]))
        case "case-based":
            return Cases(text.trie, text.shares, text.kinds, window)
        case "neighbourhood":
            k = settings["neighbours"]
            return Cases(text.trie, text.shares, text.kinds, window, text.nearby, k)
        case "topics":
            return Topics(text.corpus, settings["topics"], order, text.seed)
        case "skip":
            return Skips(text.corpus, settings["distance"])
        case "classes":
            return Classes(tokens, text.clustered(settings["classes"]), text.size, order)
        case "pos" | "pos-cache":
            assert text.tags is not None
            decay = flat_decay(window) if window else None
            return Classes(tokens, text.tags, text.size, order, decay)
    return Plain(text.trie)


def holds_ngram(component: Component) -> bool:
    """Whether it gives the n-gram's probabilities itself, so that they need not be added."""
    return isinstance(component, Plain | Cases)
