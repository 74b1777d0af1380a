"""Training at order 5 within a memory budget: beside KenLM, and on ten times the text."""

import json
import sys

import numpy as np
from common import BURSTLM, arguments, plain_copy, run, workspace

import burstlm
from burstlm.cli.output import print_table
from burstlm.text.corpus import read_corpus
from burstlm.text.markers import END, FIRST_WORD

TOKENS = ["--tokens", "whitespace"]
MEBIBYTE = 1.048576
SWAPPED = 0.3


def grow_corpus(source, copies, target):
    """The text, and then copies of it that drift, and so bring new n-grams and new words.

    From one copy to the next, three words in ten give way to one of about the same frequency.
    In each, half of the words that were seen once or twice get a spelling of its own.
    """
    corpus = read_corpus(source, burstlm.Tokenizer("whitespace"))
    counts = corpus.word_counts()
    counts[:FIRST_WORD] = -1
    by_rank = np.argsort(-counts, kind="stable")
    ranks, random = np.argsort(by_rank), np.random.default_rng(0)
    with target.open("w", encoding="utf-8", newline="") as file:
        for copy in range(copies):
            words = np.array(corpus.vocabulary.words, object)
            if copy:
                words[(counts <= 2) & (random.random(len(words)) < 0.5)] += f"_{copy}"
            words[END] = "\n"
            for tokens in np.array_split(corpus.tokens, 100):
                swapped = (random.random(len(tokens)) < SWAPPED * bool(copy)) & (tokens != END)
                near = (ranks[tokens[swapped]] + 1) * random.lognormal(0, 0.5, swapped.sum())
                tokens[swapped] = by_rank[np.minimum(near, len(words) - FIRST_WORD - 1).astype(int)]
                file.write(" ".join(words[tokens].tolist()) + " ")


def row(name, result, *more):
    return [name, f"{result.seconds:.1f}", f"{result.megabytes / MEBIBYTE:,.0f}", *more]


def train(text, work, *options):
    model = work / "model.blm"
    model.unlink(missing_ok=True)
    result = run(*BURSTLM, "train", text, "-o", model, "--static", "--json", *TOKENS, *options)
    return result, json.loads(result.output)


def budgets(text, work):
    free, expected = train(text, work)
    rows = [row("train", free, "")]
    for size in "250M", "500M":
        result, info = train(text, work, "--memory", size)
        same = "same model" if info["checksum"] == expected["checksum"] else "ANOTHER MODEL"
        rows.append(row(f"train --memory {size}", result, same))
    model, arpa, counts = work / "model.blm", work / "model.arpa", work / "text.blc"
    table = ["adaptation", text, "-o", work / "table.csv", *TOKENS]
    commands = {
        "convert to ARPA": ["convert", model, arpa],
        "convert from ARPA": ["convert", arpa, model],
        "count": ["count", text, "-o", counts, *TOKENS],
        "counts to SRILM's text": ["count", counts, "-o", work / "text.counts"],
        "counts from SRILM's text": ["count", work / "text.counts", "-o", counts],
        "train from counts": ["train", counts, "-o", model, "--static"],
        "adaptation": table,
        "adaptation of bigrams": [*table, "--order", 2, "--min-df", 20],
    }
    for name, command in commands.items():
        rows.append(row(f"{name}, 500M", run(*BURSTLM, *command, "--memory", "500M"), ""))
    return rows


def against_kenlm(text, lines, work):
    ours, _ = train(text, work, "--memory", "500M")
    arpa = work / "kenlm.arpa"
    lmplz = run("lmplz", "-o", 5, "-S", "500M", "-T", work, "--text", lines, "--arpa", arpa)
    binary = run("build_binary", arpa, work / "kenlm.bin")
    rows = [row("lmplz -S 500M", lmplz, ""), row("build_binary", binary, "")]
    from_theirs = run(*BURSTLM, "convert", arpa, work / "model.blm", "--memory", "500M")
    ratio = (lmplz.seconds + binary.seconds) / ours.seconds
    return [
        *rows,
        row("train --memory 500M", ours, f"{ratio:.1f}x"),
        row(
            "convert lmplz's ARPA, 500M",
            from_theirs,
            f"{binary.seconds / from_theirs.seconds:.1f}x",
        ),
    ]


def growth(text, work):
    rows = []
    for copies, size in (1, "500M"), (1, "4G"), (3, "4G"), (10, "4G"):
        grow_corpus(text, copies, work / "grown.txt")
        result, info = train(work / "grown.txt", work, "--memory", size)
        tokens = info["corpus"]["tokens"]
        note = (
            f"{result.seconds / tokens * 1e9:.0f} ns a token; {tokens:,} tokens, "
            f"{info['vocabulary']:,} words, {sum(info['ngrams']):,} n-grams, "
            f"{info['bytes'] / 1e9:.2f} GB"
        )
        rows.append(row(f"{copies} times, --memory {size}", result, note))
        print(*rows[-1], file=sys.stderr)
    return rows


def main():
    parser = arguments(__doc__)
    parser.add_argument("part", choices=["budgets", "kenlm", "growth"])
    parser.add_argument("--corpus", default="imdb")
    given = parser.parse_args()
    name = f"{given.corpus}/train.txt"
    with workspace() as work:
        text = plain_copy(given.data, name, work)
        if given.part == "kenlm":
            rows = against_kenlm(text, plain_copy(given.data, name, work, blank_lines=False), work)
        else:
            rows = budgets(text, work) if given.part == "budgets" else growth(text, work)
    print_table([given.corpus, "seconds", "peak MiB", ""], rows)


if __name__ == "__main__":
    main()
