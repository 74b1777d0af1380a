"""One trie that lists every n-gram of several others."""

from collections.abc import Sequence

import numpy as np

from burstlm.base.arrays import Ids
from burstlm.ngram.counting import join_branches
from burstlm.ngram.merging import Tree, merged
from burstlm.ngram.trie import Trie


def union(tries: Sequence[Trie], new_ids: Sequence[Ids], vocabulary_size: int) -> Trie:
    """`new_ids` takes each trie's word ids to the joint ones, and keeps their order."""
    trees = [Tree(trie.levels, (), ids) for trie, ids in zip(tries, new_ids, strict=True)]
    return join_branches(merged(trees, vocabulary_size)._replace(width=np.int8)).trie
