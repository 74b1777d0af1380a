"""Authors, search and clustering on labelled corpora of NLTK, beside scikit-learn and BM25."""

import argparse
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

import bm25s
import numpy as np
from common import best_time
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

import burstlm
from burstlm.base.threads import thread_count

PASSAGE_WORDS = 100


def timed(job, *given):
    start = time.perf_counter()
    return job(*given), time.perf_counter() - start


def addresses(corpora, part):
    """Passages and their presidents: each one's last address is test, and the one before is dev."""
    by_president = defaultdict(list)
    for path in sorted((corpora / "state_union").glob("*.txt")):
        # The heading names the speaker, and only late transcripts note the applause.
        text = re.sub(r"[(\[].*?[)\]]", "", path.read_text("latin-1")[300:]).split()[1:]
        starts = range(0, len(text) - PASSAGE_WORDS, PASSAGE_WORDS)
        passages = [" ".join(text[start : start + PASSAGE_WORDS]) for start in starts]
        by_president[path.stem.split("-")[1]].append(passages)
    held, known, unknown = {"dev": -2, "test": -1}[part], [], []
    for name, speeches in by_president.items():
        known += [(passage, name) for speech in speeches[:held] for passage in speech]
        unknown += [(passage, name) for passage in speeches[held]]
    return known, unknown


def authors(corpora):
    known, unknown = addresses(corpora, "test")
    (texts, names), (passages, truth) = zip(*known, strict=True), zip(*unknown, strict=True)

    def ours():
        examples = {name: [text for text, own in known if own == name] for name in set(names)}
        return [each.author for each in burstlm.Authors(examples).identify(passages)]

    def peer(*steps):
        return lambda: make_pipeline(*steps).fit(texts, names).predict(passages)

    def svm(**features):
        weighted = TfidfVectorizer(sublinear_tf=True, **features)
        return peer(weighted, LinearSVC(class_weight="balanced"))

    systems = {
        "burstlm": ours,
        "naive Bayes, words": peer(CountVectorizer(), MultinomialNB(alpha=0.1)),
        "SVM, word 1-2-grams": svm(ngram_range=(1, 2)),
        "SVM, character 1-4-grams": svm(analyzer="char", ngram_range=(1, 4), lowercase=False),
    }
    ours()
    print(f"Authors: {len(passages)} passages by {len(set(names))} presidents")
    for title, system in systems.items():
        found, seconds = timed(system)
        print(f"  {title:26}{np.mean(np.array(found) == truth):.1%} in {seconds:.2f} s")


def reuters(corpora, part):
    """The headline, body and topics of each story that has all three."""
    stories = []
    for line in (corpora / "reuters/cats.txt").read_text().splitlines():
        name, *topics = line.split()
        if name.startswith(part):
            headline, _, body = (corpora / "reuters" / name).read_text("latin-1").partition("\n")
            if len(body.split()) >= 10:
                stories.append((headline.replace("&lt;", "<"), " ".join(body.split()), {*topics}))
    return stories


def retrieval_quality(found, topics):
    """The mean reciprocal rank of a headline's own story, and the share of others on its topic."""
    own = found == np.arange(len(found))[:, None]
    reciprocal = (own / np.arange(1, found.shape[1] + 1)).sum(axis=1).mean()
    on_topic = [
        bool(other >= 0 and topics[query] & topics[other])
        for query, row in enumerate(found.tolist())
        for other in row
        if other != query
    ]
    return f"MRR {reciprocal:.3f}, on topic {np.mean(on_topic):.1%}"


def search(corpora):
    headlines, bodies, topics = map(list, zip(*reuters(corpora, "test"), strict=True))

    def words(texts):
        return bm25s.tokenize(texts, show_progress=False)

    def their_index():
        peer = bm25s.BM25(backend="numba")
        peer.index(words(bodies), show_progress=False)
        return peer

    def theirs():
        settings = {"k": 10, "n_threads": thread_count(), "show_progress": False}
        return peer.retrieve(words(headlines), **settings).documents

    index, peer = burstlm.Search(bodies), their_index()
    found = index.rank(headlines)[0], theirs()
    builds = best_time([lambda: burstlm.Search(bodies), their_index], 3)
    queries = best_time([lambda: index.rank(headlines), theirs], 3)
    print(f"Search: {len(bodies)} headlines and stories")
    for title, rows, build, query in zip(("burstlm", "bm25s"), found, builds, queries, strict=True):
        speed = f"index {build:.2f} s, {len(bodies) / query:,.0f} queries a second"
        print(f"  {title:10}{retrieval_quality(rows, topics)}, {speed}")


def labelled(corpora, part):
    """Stories with one topic, which is among the eight commonest."""
    single = [
        (f"{h}\n{b}", min(topics)) for h, b, topics in reuters(corpora, part) if len(topics) == 1
    ]
    commonest = dict(Counter(topic for _, topic in single).most_common(8))
    return zip(*[story for story in single if story[1] in commonest], strict=True)


def our_labels(texts, *settings, seed):
    labels = np.empty(len(texts), int)
    for label, cluster in enumerate(burstlm.cluster(texts, *settings, seed=seed)):
        labels[cluster.numbers] = label
    return labels


def clustering(corpora):
    texts, topics = labelled(corpora, "test")

    def peer(seed, reduced):
        steps = [TfidfVectorizer(sublinear_tf=True, min_df=2, max_df=0.5, stop_words="english")]
        steps += [TruncatedSVD(100, random_state=seed), Normalizer()] if reduced else []
        return make_pipeline(*steps, KMeans(8, n_init=2, random_state=seed)).fit_predict(texts)

    systems = {
        "burstlm": lambda seed: our_labels(texts, 8, seed=seed),
        "k-means": lambda seed: peer(seed, False),
        "k-means after LSA": lambda seed: peer(seed, True),
    }
    print(f"Clustering: {len(texts)} stories, five seeds")
    for title, system in systems.items():
        labels, seconds = zip(*[timed(system, seed) for seed in range(5)], strict=True)
        scores = [normalized_mutual_info_score(topics, each) for each in labels]
        print(
            f"  {title:20}NMI {np.mean(scores):.3f} ± {np.std(scores):.3f} in {min(seconds):.3f} s"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nltk", type=Path, help="the nltk_data folder")
    for task in (authors, search, clustering):
        task(parser.parse_args().nltk / "corpora")
