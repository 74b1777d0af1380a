"""Training, ARPA, scoring and start-up beside KenLM, at order 5."""

import json
import os
import sys

import kenlm
from common import BURSTLM, arguments, best_time, plain_copy, run, workspace

import burstlm
from burstlm.cli.output import print_table

STATIC = ["--static", "--tokens", "whitespace"]


def compare(name, ours, theirs, unit="s"):
    return [name, f"{ours:,.3f} {unit}", f"{theirs:,.3f} {unit}", f"{theirs / ours:.1f}x"]


def first_use(data, work):
    """Compile everything that the other measurements use, into an empty cache."""
    os.environ["NUMBA_CACHE_DIR"] = str(work / "kernels")
    text, model = plain_copy(data, "ptb/dev.txt", work), work / "small.blm"
    commands = [
        ["train", text, "-o", model, "--static"],
        ["train", text, "-o", work / "small.arpa", *STATIC],
        ["convert", work / "small.arpa", model],
        ["eval", model, text],
        ["check", model],
        ["score", model, text],
        ["predict", "the ", "--model", model],
    ]
    cold = sum(run(*BURSTLM, *command).seconds for command in commands)
    warm = [run(*BURSTLM, *command).seconds for command in commands]
    return [
        ["Compiling, once", f"{cold - sum(warm):.1f} s", "", ""],
        ["--help", f"{run(*BURSTLM, '--help').seconds:.2f} s", "", ""],
        ["score, small model", f"{warm[-2]:.2f} s", "", ""],
        ["predict, small model", f"{warm[-1]:.2f} s", "", ""],
    ]


def building(data, corpus, work):
    text = plain_copy(data, f"{corpus}/train.txt", work)
    lines = plain_copy(data, f"{corpus}/train.txt", work, blank_lines=False)
    arpa, binary, model = work / "kenlm.arpa", work / "kenlm.bin", work / "model.blm"
    lmplz = run("lmplz", "-o", 5, "-S", "4G", "-T", work, "--text", lines, "--arpa", arpa)
    build_binary = run("build_binary", arpa, binary)
    from_arpa = run(*BURSTLM, "convert", arpa, work / "other.blm")
    arpa.unlink()
    to_arpa = run(*BURSTLM, "train", text, "-o", arpa, *STATIC)
    arpa.unlink()
    (work / "other.blm").unlink()
    prose = run(*BURSTLM, "train", text, "-o", model, "--static", "--tokens", "text")
    model.unlink()
    train = run(*BURSTLM, "train", text, "-o", model, *STATIC)
    return [
        compare("Text to a model", train.seconds, lmplz.seconds + build_binary.seconds),
        compare(
            "  peak memory", train.megabytes, max(lmplz.megabytes, build_binary.megabytes), "MB"
        ),
        ["  with --tokens text", f"{prose.seconds:.3f} s", "", ""],
        compare("Text to ARPA", to_arpa.seconds, lmplz.seconds),
        compare("ARPA to a model", from_arpa.seconds, build_binary.seconds),
        compare("File size", model.stat().st_size / 1e6, binary.stat().st_size / 1e6, "MB"),
    ]


def scoring(data, corpus, work):
    test = plain_copy(data, f"{corpus}/test.txt", work, blank_lines=False)
    lines = test.read_text(encoding="utf-8").split("\n")[:-1]
    ours, theirs = burstlm.load(work / "model.blm"), kenlm.Model(str(work / "kenlm.bin"))
    many, single, peer = best_time(
        [
            lambda: ours.score_many(lines),
            lambda: [ours.score(line) for line in lines],
            lambda: [theirs.score(line) for line in lines],
        ]
    )
    result = json.loads(run(*BURSTLM, "eval", work / "model.blm", test, "--json").output)
    their_perplexity = 10 ** (-sum(map(theirs.score, lines)) / result["tokens"])
    return [
        ["Test perplexity", f"{result['perplexity']:.3f}", f"{their_perplexity:.3f}", ""],
        compare("score_many", many, peer),
        compare("score, a sentence a call", single, peer),
    ]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--corpus", default="imdb")
    given = parser.parse_args()
    with workspace() as work:
        rows = first_use(given.data, work)
        print("Kernels compiled; building models.", file=sys.stderr)
        rows += building(given.data, given.corpus, work)
        rows += scoring(given.data, given.corpus, work)
    print_table([given.corpus, "burstlm", "KenLM", "ratio"], rows)


if __name__ == "__main__":
    main()
