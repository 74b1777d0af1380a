"""The nearest imdb training reviews to the first halves of test reviews, against bm25s."""

import time
from functools import partial
from itertools import pairwise

import bm25s
import numpy as np
from common import arguments, best_time, plain_copy, workspace

from burstlm import Study
from burstlm.base.threads import thread_count
from burstlm.retrieval.index import Index


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--histories", type=int, default=2000)
    settings = parser.parse_args()
    with workspace() as work:
        paths = [plain_copy(settings.data, f"imdb/{n}.txt", work) for n in ("test", "train")]
        text, collection = Study(*paths, tokens="whitespace").texts.units("document", 1)
    starts, cuts = text.starts[:-1][: settings.histories], text.cuts(0.5)[: settings.histories]

    start = time.perf_counter()
    index = Index.build(collection.bags(collection.starts[:-1], collection.starts[1:]), "bm25")
    our_build = time.perf_counter() - start

    # The peer gets ids too, so that neither side is timed on tokenizing.
    documents = [collection.tokens[a:b].tolist() for a, b in pairwise(collection.starts)]
    queries = [text.tokens[a:b].tolist() for a, b in zip(starts, cuts, strict=True)]
    vocabulary = {word: number for number, word in enumerate(text.terms.vocabulary.words)}
    peer = bm25s.BM25(backend="numba")
    start = time.perf_counter()
    peer.index((documents, vocabulary), show_progress=False)
    print(f"Index: burstlm {our_build:.2f} s, bm25s {time.perf_counter() - start:.2f} s")

    def ours(k):
        return index.nearest(text.bags(starts, cuts), k)[1]

    def theirs(k):
        return peer.retrieve(queries, k=k, n_threads=thread_count(), show_progress=False).scores

    np.testing.assert_allclose(ours(10), theirs(10), rtol=1e-3)
    for k in 10, 100:
        mine, other = best_time([partial(ours, k), partial(theirs, k)], repeats=1)
        print(
            f"k = {k:3}: burstlm {len(queries) / mine:,.0f} histories a second, "
            f"bm25s {len(queries) / other:,.0f}: {other / mine:.1f}x"
        )


if __name__ == "__main__":
    main()
