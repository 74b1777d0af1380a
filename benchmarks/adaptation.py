"""Methods 1 and 2 for every word of imdb, against scikit-learn. Whole processes, from the file."""

import sys
from pathlib import Path

from common import BURSTLM, arguments, plain_copy, run, workspace

# Each side prints the sums of a, b, c and df2 over all words, which must agree.
OURS = """
import sys, burstlm
table = burstlm.adaptation(sys.argv[1], tokens="whitespace")
print([int(table[name].sum()) for name in ("a", "b", "c", "df2")])
"""

SCIKIT_LEARN = """
import sys
from sklearn.feature_extraction.text import CountVectorizer

def halves():
    with open(sys.argv[1], "rb") as file:
        for document in file.read().split(b"\\n\\n"):
            if words := document.split():
                yield words[: len(words) // 2]
                yield words[len(words) // 2 :]

counts = CountVectorizer(analyzer=lambda words: words).fit_transform(halves())
history, test = counts[0::2], counts[1::2]
in_history, in_test = history > 0, test > 0
a = in_history.multiply(in_test).sum(axis=0)
b, c = in_history.sum(axis=0) - a, in_test.sum(axis=0) - a
df2 = (history + test >= 2).sum(axis=0)
print([int(column.sum()) for column in (a, b, c, df2)])
"""


def compare(text: Path, work: Path) -> None:
    command = [*BURSTLM, "adaptation", text, "--tokens", "whitespace"]
    ours = [sys.executable, "-c", OURS, text]
    commands = {
        "scikit-learn": [sys.executable, "-c", SCIKIT_LEARN, text],
        "burstlm.adaptation": ours,
        "burstlm adaptation": command,
        "  -o table.parquet": [*command, "-o", work / "table.parquet"],
        "  -o table.csv": [*command, "-o", work / "table.csv"],
    }
    # Rivals take turns, and each keeps its better time.
    rounds = [{name: run(*words) for name, words in commands.items()} for _ in range(2)]
    runs = {name: min(results[name] for results in rounds) for name in commands}
    # Last, since a child's peak memory starts at that of this process, which now holds the JSON.
    runs["  --json"] = run(*command, "--json")
    peer = runs["scikit-learn"]
    if peer.output != runs["burstlm.adaptation"].output:
        sys.exit(f"The counts differ: {peer.output} and {runs['burstlm.adaptation'].output}")
    for name, result in runs.items():
        speed = peer.seconds / result.seconds
        print(f"{name:20} {result.seconds:6.2f} s {result.megabytes:6.0f} MB {speed:5.1f}x")


if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    with workspace() as work:
        compare(plain_copy(data, "imdb/train.txt", work), work)
