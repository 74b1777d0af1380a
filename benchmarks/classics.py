"""The classic models: test perplexity over known words, and the time to fit and to score each."""

import time
from pathlib import Path

from common import arguments, plain_copy, workspace

import burstlm
from burstlm.cli.output import print_table

CORPORA = ["ptb", "wikitext2", "ap", "switchboard"]
SUMS = ["case-based+topics", "neighbourhood+jelinek+topics+skip+classes"]


def measure(name: str, train: object, dev: object, test: object, **options: object) -> None:
    start = time.perf_counter()
    classics = burstlm.Classics(train, dev=dev, tokens="whitespace", **options)
    rows = []
    for each in [*classics.names, *SUMS]:
        model = classics.fit(each)
        fitted = time.perf_counter()
        result = model.evaluate(test, **options)
        speed = result.tokens / (time.perf_counter() - fitted)
        figures = round(result.perplexity_known, 1), round(result.perplexity, 1)
        rows.append((model.description, *figures, round(fitted - start, 1), int(speed)))
        start = time.perf_counter()
    print_table([name, "known", "all", "seconds to fit", "tokens a second"], rows)
    print(flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--corpora", nargs="*", default=CORPORA)
    parser.add_argument("--brown", type=Path, help="the folder corpora/brown of NLTK's data")
    given = parser.parse_args()
    with workspace() as work:
        for name in given.corpora:
            splits = ("train", "dev", "test")
            measure(name, *(plain_copy(given.data, f"{name}/{each}.txt", work) for each in splits))
    if given.brown:
        files = sorted(given.brown.glob("c[a-r][0-9][0-9]"))
        dev, test = files[4::10], files[9::10]
        train = [file for file in files if file not in dev + test]
        measure("brown", train, dev, test, tagged=True, reading=burstlm.Reading("file"))


if __name__ == "__main__":
    main()
