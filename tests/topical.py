"""Documents on known topics, for tests of evaluation and of the baselines."""

import random


def documents(count, topics=4, seed=0):
    """Document i is on topic i % topics. Each has a name of its own, shared with one other."""
    draw = random.Random(seed)
    texts = []
    for number in range(count):
        nouns = [f"t{number % topics}n{rank}" for rank in range(12)]
        nouns = [*draw.sample(nouns, 7), f"name{seed}x{number % (count // 2 or 1)}"]
        lines = [
            f"{draw.choice(['the', 'a'])} {draw.choice(nouns)} "
            f"{draw.choice(['sees', 'likes', 'has'])} the {draw.choice(nouns)}"
            for _ in range(draw.randint(6, 24))
        ]
        texts.append("\n".join(lines))
    return texts


def written(path, texts):
    path.write_text("\n\n".join(texts) + "\n", encoding="utf-8")
    return path
