"""Build the bundled English model. docs/english.md says where its sources come from.

python scripts/english/build.py SCOWL --messages TEXT --dev TEXT... -o src/burstlm/english
"""

import argparse
import lzma
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pocketsphinx
from capitals import proper_spellings
from scowl import read_levels
from sphinx import Ngrams, read_trigram, require_same_as_sphinx

import burstlm
from burstlm.base.files import atomic_write

TOKENIZER = burstlm.Tokenizer("text", lowercase=True, punctuation=False)
UNKNOWN_SHARE = 0.02
"""Of the unigrams. Sphinx has none, but numbers and the word list draw on it."""
LISTED_LEVEL = 60
"""SCOWL's usual size for a spelling checker."""
BITS = 12
MESSAGE_WEIGHT = 5
"""Short messages are scarce in the dev text, and are what AAC users write most."""


def plain_model(words: list[str], ngrams: list[Ngrams]) -> burstlm.Model:
    unknown = Ngrams(np.array([[len(words)]]), np.log10([UNKNOWN_SHARE]), np.zeros(1))
    unigrams = Ngrams(*map(np.concatenate, zip(ngrams[0], unknown, strict=True)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sphinx.arpa")
        with path.open("w", encoding="utf-8") as file:
            file.writelines(arpa_lines([*words, "<unk>"], [unigrams, *ngrams[1:]]))
        # A mix of one is the same model, with every context summing to one again.
        return burstlm.mix([burstlm.load(path, TOKENIZER)], [1.0])


def arpa_lines(words: list[str], ngrams: list[Ngrams]) -> Iterable[str]:
    yield "\\data\\\n"
    yield from (f"ngram {length}={len(each.rows)}\n" for length, each in enumerate(ngrams, 1))
    for length, (rows, logprobs, backoffs) in enumerate(ngrams, 1):
        yield f"\n\\{length}-grams:\n"
        spelled = map(" ".join, zip(*np.array(words, object)[rows.T], strict=True))
        yield from map("{:.5f}\t{}\t{:.5f}\n".format, logprobs.tolist(), spelled, backoffs.tolist())
    yield "\n\\end\\\n"


def last_resort(levels: dict[str, int], known: set[str]) -> list[str]:
    """The listed words that the model lacks, commonest and then shortest first."""
    listed = [word for word, level in levels.items() if level <= LISTED_LEVEL]
    lacking = [word for word in listed if word.lower() not in known and not word.endswith("'s")]
    return sorted(lacking, key=lambda word: (levels[word], len(word), word))


def write_list(path: Path, words: list[str]) -> None:
    with atomic_write(path) as file:
        file.write(lzma.compress("".join(f"{word}\n" for word in words).encode()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scowl", type=Path)
    parser.add_argument("--messages", type=Path, required=True, help="short texts to tune on")
    parser.add_argument("--dev", type=Path, nargs="+", required=True, help="longer ones")
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    trigram = Path(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))
    words, ngrams = read_trigram(trigram)
    require_same_as_sphinx(trigram, words, ngrams)
    levels = read_levels(options.scowl)
    options.output.mkdir(exist_ok=True)
    write_list(options.output / "spellings.txt.xz", proper_spellings(words, ngrams, levels))
    write_list(options.output / "words.txt.xz", last_resort(levels, set(words)))
    compact = burstlm.compact(plain_model(words, ngrams), BITS)
    dev = [options.messages] * MESSAGE_WEIGHT + options.dev
    model = compact.adapted(dev, reading=burstlm.Reading(documents="paragraph"))
    model.save(options.output / "model.blm")


if __name__ == "__main__":
    main()
