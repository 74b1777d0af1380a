"""Cross-validation beside a loop over KenLM's lmplz and query, and what each split does."""

import json
import math
import re
import time

from common import BURSTLM, arguments, plain_copy, run, workspace

import burstlm
from burstlm.cli.output import print_table

FOLDS = 10
SPLITS = ["balanced", "random", "vocabulary", "spread", "grouped"]


def main() -> None:
    data = arguments(__doc__).parse_args().data
    with workspace() as work:
        corpus = plain_copy(data, "ap/train.txt", work)
        command = ["cross-validate", corpus, "-k", FOLDS, "--tokens=whitespace", "--static"]
        ours = run(*BURSTLM, *command, "--json")
        result = json.loads(ours.output)
        documents = [each.strip() for each in corpus.read_text("utf-8").strip().split("\n\n")]
        seconds = log10 = tokens = 0.0
        train, test, model = work / "train", work / "test", work / "model.arpa"
        for fold in range(1, FOLDS + 1):
            for path, held_out in ((train, False), (test, True)):
                dealt = zip(documents, result["assignment"], strict=True)
                texts = (f"{text}\n" for text, own in dealt if (own == fold) == held_out)
                path.write_text("".join(texts), "utf-8")
            trained = run("lmplz", "-o", 5, "-S", "200M", "--text", train, "--arpa", model)
            scored = run("sh", "-c", 'query -v summary "$0" < "$1"', model, test)
            seconds += trained.seconds + scored.seconds
            perplexity, _, _, count = map(float, re.findall(r"\t([\d.]+)\n", scored.output)[:4])
            log10, tokens = log10 - count * math.log10(perplexity), tokens + count
        rows = [
            ("burstlm", round(ours.seconds, 1), result["pooled"]["perplexity"]),
            ("lmplz and query", round(seconds, 1), 10 ** (-log10 / tokens)),
        ]
        print_table([f"{FOLDS} folds", "seconds", "pooled perplexity"], rows)
        print()
        rows = []
        for split in SPLITS:
            start = time.perf_counter()
            found = burstlm.cross_validate(
                corpus, FOLDS, split=split, tokens="whitespace", static=True
            )
            sizes, pooled = [fold.tokens for fold in found.folds], found.pooled
            figures = round(pooled.perplexity_known, 1), round(time.perf_counter() - start, 1)
            rows.append((split, min(sizes), max(sizes), pooled.unknown, *figures))
        header = ["split", "fewest tokens", "most", "unknown", "perplexity known", "seconds"]
        print_table(header, rows)


if __name__ == "__main__":
    main()
