"""Caches and a boost for any n-gram model, with networks that come with the package.

benchmarks/fit_builtin.py made them, for the layout WITHOUT_CORPUS.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from burstlm.adapt.adapter import Adapter
from burstlm.adapt.counting import parts_without_corpus
from burstlm.adapt.layout import WITHOUT_CORPUS
from burstlm.adapt.lexicon import stem_numbers
from burstlm.adapt.network import Network
from burstlm.base.container import read_container, sections_under
from burstlm.ngram.trie import Trie

NETWORKS = Path(__file__).with_name("builtin.bin")


def builtin_adapter(trie: Trie, words: Sequence[str]) -> Adapter:
    sections = read_container(NETWORKS).sections
    gate, boost = (Network(**sections_under(name, sections)) for name in ("gate", "boost"))
    return replace(
        parts_without_corpus(WITHOUT_CORPUS, trie, stem_numbers(words)), gate=gate, boost=boost
    )
