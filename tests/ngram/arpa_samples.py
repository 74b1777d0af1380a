"""Small ARPA files, and the backoff rule written plainly."""

import random

M = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-99\t<s>\t-0.30103
-0.69897\t</s>\t0
-1\t<unk>\t0
-0.39794\ta\t-0.30103
-0.522879\tb\t0

\\2-grams:
-0.154902\t<s> a
-0.187087\ta b

\\end\\
"""


def random_ngrams(seed, order, words=12, count=150):
    """{n-gram: (log probability, backoff)} in no order, with contexts and suffixes missing."""
    chance = random.Random(seed)
    names = [f"w{number}" for number in range(words)]
    ngrams = [(word,) for word in [*names, "<s>", "</s>", "<unk>"]]
    for length in range(2, order + 1):
        for _ in range(count):
            start = chance.choice([("<s>",), chance.choice(ngrams)])
            start = () if "</s>" in start else start[: length - 1]
            middle = chance.choices([*names, "<unk>"], k=length - 1 - len(start))
            ngrams.append((*start, *middle, chance.choice([*names, "</s>"])))
    chance.shuffle(ngrams)
    return {
        ngram: (-chance.uniform(1, 3), chance.uniform(-1, 0.1) if len(ngram) < order else 0)
        for ngram in ngrams
    }


def arpa_text(ngrams, order=None):
    lengths = range(1, (order or max(map(len, ngrams))) + 1)
    sections = [
        [f"{p}\t{' '.join(ngram)}\t{b}\n" for ngram, (p, b) in ngrams.items() if len(ngram) == n]
        for n in lengths
    ]
    header = "".join(f"ngram {n}={len(lines)}\n" for n, lines in enumerate(sections, 1))
    body = "".join(f"\n\\{n}-grams:\n{''.join(lines)}" for n, lines in enumerate(sections, 1))
    return f"\\data\\\n{header}{body}\n\\end\\\n"


def reference_logprob(ngrams, context, word):
    if (*context, word) in ngrams:
        return ngrams[*context, word][0]
    return ngrams.get(context, (0, 0))[1] + reference_logprob(ngrams, context[1:], word)


def reference_score(ngrams, sentence):
    known = [word if (word,) in ngrams else "<unk>" for word in sentence.split()]
    words = ("<s>", *known, "</s>")
    return sum(reference_logprob(ngrams, words[:i], words[i]) for i in range(1, len(words)))


def some_sentences(ngrams, count=150):
    """Listed n-grams and parts of them run together, so that every order is met."""
    chance = random.Random(0)
    pieces = [[word for word in ngram if word not in ("<s>", "</s>")] for ngram in ngrams]
    for _ in range(count):
        first, second, third = chance.choices([*pieces, ["zzz"]], k=3)
        yield " ".join([*first, *second[1:], *third])
