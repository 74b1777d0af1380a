"""Generated documents in which topics and names come in bursts."""

import numpy as np


def stories(seed, count, topics=8, sentences=8):
    """Common words `w`, a topic's words `t`, and a name `n` that its story repeats."""
    random = np.random.default_rng(seed)
    documents = []
    for _ in range(count):
        topic, name = random.integers(topics), random.integers(count // 2 + 1)

        def word(kind, topic=topic, name=name):
            if kind < 0.6:
                return f"w{random.zipf(1.3) % 300}"
            return f"t{topic}x{random.integers(40)}" if kind < 0.92 else f"n{name}"

        lines = [map(word, random.random(random.integers(4, 12))) for _ in range(sentences)]
        documents.append("\n".join(map(" ".join, lines)))
    return documents


def halves(document, share=0.5):
    words = document.split()
    cut = int(len(words) * share)
    return set(words[:cut]), set(words[cut:])
