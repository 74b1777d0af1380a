"""The default adaptive model: perplexity, cost beside KenLM, and carry-over to other corpora."""

import json
import os
import random
import re
import time
from pathlib import Path

import numpy as np
from common import BURSTLM, arguments, plain_copy, run, workspace

import burstlm
from burstlm.adapt.texts import encode
from burstlm.cli.output import print_table

CORPORA = ["ptb", "wikitext2", "switchboard", "ap", "imdb"]
WITH_KENLM = ["wikitext2", "imdb"]

# From NLTK's data: the files, their encoding and the tokenizer. Nothing was tuned on these.
OTHERS = {
    "brown": ("brown/c[a-r][0-9][0-9]", "ascii", "whitespace"),
    "reuters": ("reuters/training/*", "latin-1", "text"),
    "machado": ("machado/contos/*.txt", "cp1252", "text"),
    "finnish": ("europarl_raw/finnish/*", "utf-8", "whitespace"),
}


def corpus_figures(data, name, work, keep):
    train, test = (plain_copy(data, f"{name}/{part}.txt", work) for part in ("train", "test"))
    dev = [] if name == "imdb" else ["--dev", plain_copy(data, f"{name}/dev.txt", work)]
    if name == "imdb":  # Its first reviews are enough.
        test.write_bytes(b"".join(test.read_bytes().splitlines(True)[:3000]))
    model = (keep or work) / f"{name}.blm"
    training = run(*BURSTLM, "train", train, "-o", model, "--tokens", "whitespace", *dev)
    scoring = run(*BURSTLM, "eval", model, test, "--json")
    adaptive = json.loads(scoring.output)
    static = json.loads(run(*BURSTLM, "eval", model, test, "--json", "--static").output)
    rows = [
        *([key, f"{static[key]:.1f} -> {adaptive[key]:.1f}"] for key in static if "perpl" in key),
        ["train", f"{training.seconds:.1f} s, {training.megabytes:,.0f} MB"],
        ["file", f"{model.stat().st_size / 1e6:,.0f} MB"],
        ["eval", f"{adaptive['tokens'] / scoring.seconds:,.0f} tokens a second"],
        *latency(burstlm.load(model), test),
    ]
    if name in WITH_KENLM:
        peer = kenlm_seconds(plain_copy(data, f"{name}/train.txt", work, blank_lines=False), work)
        rows.append(["lmplz + build_binary", f"{peer:.1f} s; ours {training.seconds / peer:.1f}x"])
    print_table([name, ""], rows)


def kenlm_seconds(lines, work):
    arpa, binary = work / "kenlm.arpa", work / "kenlm.bin"
    settings = ["-o", 5, "-S", "4G", "-T", work, "--skip_symbols"]
    seconds = run("lmplz", *settings, "--text", lines, "--arpa", arpa).seconds
    seconds += run("build_binary", arpa, binary).seconds
    arpa.unlink()
    binary.unlink()
    return seconds


def latency(model, text):
    """Reading a token and predicting the next, at points in one very long document."""
    tokens = encode(model.tokenizer.spaced(text.read_text("utf-8")), model.parts.vocabulary)
    for name, each in [("trained", model), ("built in", model.without_adaptation().adapted())]:
        medians = []
        for length in (0, 10_000, 1_000_000):
            reader, seconds = each.adaptive.reader(), []
            reader.extend(np.resize(tokens[:10_000], length))
            for token in tokens[10_000:11_000]:
                start = time.perf_counter()
                reader.push(token)
                reader.distribution()
                seconds.append(time.perf_counter() - start)
            medians.append(f"{np.median(seconds) * 1e6:.0f}")
        yield [f"us a token after 0, 1e4, 1e6: {name}", ", ".join(medians)]


def other_corpus(folder, name):
    """A tenth of the files is the test text. There is no dev text."""
    pattern, encoding, tokens = OTHERS[name]
    texts = [path.read_text(encoding, "replace") for path in sorted(folder.glob(pattern))]
    if name == "brown":
        texts = [re.sub(r"/[^\s/]+(?=\s)", "", text) for text in texts]
    random.Random(0).shuffle(texts)
    test, train = texts[: len(texts) // 10], texts[len(texts) // 10 :]
    model = burstlm.train(train, tokens=tokens)
    static = model.without_adaptation()
    plain, *adaptive = (
        m.evaluate(test).perplexity_known for m in (static, static.adapted(), model)
    )
    figures = [f"{each:.1f} ({each / plain:.2f})" for each in adaptive]
    print_table(
        ["corpus", "tokens", "static", "built in", "trained"],
        [[name, model.info()["corpus"]["tokens"], f"{plain:.1f}", *figures]],
    )


def first_use(data, work):
    """`train` and then `predict`, with an empty cache of kernels and then with a full one."""
    lines = plain_copy(data, "ap/train.txt", work).read_bytes().splitlines(True)
    text, model, rows = work / "small.txt", work / "small.blm", []
    for count in (500, 4000):
        text.write_bytes(b"".join(lines[:count]))
        os.environ["NUMBA_CACHE_DIR"] = str(work / f"kernels-{count}")
        commands = [["train", text, "-o", model], ["predict", "the ", "--model", model]]
        seconds = [f"{run(*BURSTLM, *command).seconds:.1f} s" for command in commands * 2]
        rows.append([len(text.read_bytes().split()), *seconds])
    del os.environ["NUMBA_CACHE_DIR"]
    print_table(["words", "first train", "first predict", "train", "predict"], rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--nltk", type=Path, help="the folder corpora of NLTK's data")
    parser.add_argument("--only", nargs="+", choices=[*CORPORA, *OTHERS, "first-use"])
    parser.add_argument("--keep", type=Path, help="a folder for the models")
    given = parser.parse_args()
    if not given.nltk and set(given.only or ()) & set(OTHERS):
        parser.error("that corpus needs --nltk")
    for name in given.only or [*CORPORA, *(OTHERS if given.nltk else ()), "first-use"]:
        with workspace() as work:
            if name in CORPORA:
                corpus_figures(given.data, name, work, given.keep)
            elif name in OTHERS:
                other_corpus(given.nltk, name)
            else:
                first_use(given.data, work)


if __name__ == "__main__":
    main()
