"""In-domain against out-of-domain: a model of each corpus, on held-out text from every one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from burstlm.base.errors import BurstlmError
from burstlm.base.messages import progress
from burstlm.evaluate.comparison import Comparison, Entry, compare_entries
from burstlm.evaluate.folds import assign_folds, with_enough_documents
from burstlm.evaluate.recipe import Recipe, digest
from burstlm.ngram.perplexity import signature
from burstlm.text.corpus import Corpus
from burstlm.text.reading import DEFAULT_READING, Reading
from burstlm.text.sources import Source
from burstlm.text.tokenizer import Kind, Tokenizer


@dataclass(frozen=True)
class Domains:
    training_tokens: dict[str, int]
    tested_on: dict[str, Comparison]
    """For each domain's test text, every domain's model beside that domain's own."""
    signature: str


def compare_domains(
    corpora: Mapping[str, Source],
    parts: int = 10,
    *,
    equal_size: bool = False,
    seed: int = 0,
    unseen_words: int | None = None,
    tokens: Kind | Tokenizer = "text",
    reading: Reading = DEFAULT_READING,
    **training: Any,
) -> Domains:
    """Hold out one of each corpus's `parts`, and `train(..., **training)` on the others.

    `equal_size` trains every model on about as many tokens as the smallest corpus has.
    """
    if not isinstance(corpora, Mapping) or len(corpora) < 2:
        raise BurstlmError("Comparing domains needs two corpora or more, each with a name.")
    recipe = Recipe.of(tokens, reading, {**training, "seed": seed})
    trains, tests = {}, {}
    for name, source in corpora.items():
        text = with_enough_documents(recipe.read(source, f"corpus {name}"), parts, name)
        # The first fold gets the longest document, and the last is more typical.
        held_out = assign_folds(text, parts, "balanced", seed) == parts - 1
        trains[name], tests[name] = (
            text.select(np.flatnonzero(each)) for each in (~held_out, held_out)
        )
    if equal_size:
        size = min(len(text.tokens) for text in trains.values())
        trains = {name: _sample(text, size, seed) for name, text in trains.items()}
    entries: dict[str, dict[str, Entry]] = {name: {} for name in corpora}
    with progress("Domains", len(corpora)) as advance:
        for name, text in trains.items():
            model = recipe.train(text)
            for domain, test in tests.items():
                entries[domain][name] = Entry.of(model, test, reading)
            advance(1)
    tested = {name: compare_entries(each, name, unseen_words) for name, each in entries.items()}
    settings = {
        "comparisons": digest(*(each.signature for each in tested.values())),
        "parts": parts,
        "equal_size": equal_size,
        "seed": seed,
    }
    sizes = {name: len(text.tokens) for name, text in trains.items()}
    return Domains(sizes, tested, signature(settings))


def _sample(text: Corpus, size: int, seed: int) -> Corpus:
    """Whole documents, drawn at random until they hold `size` tokens."""
    order = np.random.default_rng(seed).permutation(text.document_count)
    count = np.cumsum(np.diff(text.document_starts)[order]).searchsorted(size) + 1
    return text.select(np.sort(order[:count]))
