"""Spelling correction on children's writing, and the harm that it does to clean text.

The first third of Holbrook's sentences and the dev texts are for tuning, and the rest for figures.
"""

import json
import random
import re
import string
import time
from importlib.resources import files
from itertools import islice
from pathlib import Path

import numpy as np
from common import arguments
from xopen import xopen

import burstlm
from burstlm.predict.channels.draft import Draft

TUNING_LINES = 180
CAPITALISED = r"(?<=[a-z,] )[A-Z][a-z]{3,}(?= )"


def holbrook(data):
    with xopen(data / "spelling/holbrook.jsonl") as lines:
        return [(row["typed"], row["meant"]) for row in map(json.loads, lines)]


def clean_texts(data, nltk, part, sentences):
    """Messages, news and British fiction, as written."""
    news, novel = {"dev": ("1988", "chesterton-brown"), "test": ("1990", "austen-emma")}[part]
    with xopen(data / f"ap/{news}.jsonl.gz") as lines:
        stories = " ".join(json.loads(line)["text"] for line in islice(lines, 300))
    fiction = (nltk / f"corpora/gutenberg/{novel}.txt").read_text("latin-1")
    texts = {"messages": (data / f"aac/{part}.raw.txt").read_text("utf-8").splitlines()}
    for name, text in (("news", stories), ("fiction", fiction)):
        texts[name] = re.split(r"(?<=[a-z]{3}[.?!]) (?=[A-Z])", " ".join(text.split()))
    draw = random.Random(0).sample
    return {name: draw(lines, min(sentences, len(lines))) for name, lines in texts.items()}


def with_new_words(data, part, predictor, sentences=300):
    """Wikipedia in lower case: sentences, and their right words that English does not list."""
    known, found = Draft(predictor.language, None).knows, []
    with xopen(min(data.glob(f"wikitext2/{part}.txt*"))) as lines:
        for line in lines.read().lower().split(" . "):
            new = {word for word in re.findall(r"(?<= )[a-z]+(?= )", line) if not known(word)}
            if new - set().union(*(words for _, words in found)) and "\n" not in line:
                found.append((line, new))
            if len(found) == sentences:
                break
    return found


def unlisted_names(lines, predictor):
    """Sentences, and their capitalised words, past the first, that English does not list."""
    known = Draft(predictor.language, None).knows
    found = [
        (line, {w for w in re.findall(CAPITALISED, line) if not known(w.lower())}) for line in lines
    ]
    return [(line, names) for line, names in found if names]


def mistyped(lines, word=r"(?<!\S)[a-z]{3,}(?= )"):
    """One random slip in each line, by default in a lower-case word."""
    draw, pairs = random.Random(0), []
    for line in lines:
        if matches := list(re.finditer(word, line)):
            at = draw.randrange(*np.subtract(draw.choice(matches).span(), (0, 1)).tolist())
            one, two, new = line[at], line[at + 1], draw.choice(string.ascii_lowercase)
            slip = draw.choice([two + one, one, one + new, one + new + two])
            pairs.append((line[:at] + slip + line[at + 2 :], line))
    return pairs


def misspaced(lines):
    """One space in each line is dropped, moved or added."""
    draw, pairs = random.Random(0), []
    for line in lines:
        if matches := list(re.finditer(r"(?<!\S)([a-z]{2,}) ([a-z]{3,})(?= )", line)):
            match = draw.choice(matches)
            left, right = match.groups()
            slips = [
                left + right,
                f"{left}{right[0]} {right[1:]}",
                f"{left[:-1]} {left[-1]}{right}",
            ]
            slips.append(f"{left} {right[:2]} {right[2:]}")
            pairs.append((line[: match.start()] + draw.choice(slips) + line[match.end() :], line))
    return pairs


def tally(correct, pairs):
    """Errors, words fixed and words broken. Case and punctuation count."""
    counts = np.zeros(3, int)
    for typed, meant in pairs:
        for was, now, right in zip(
            typed.split(), correct(typed).split(), meant.split(), strict=True
        ):
            counts += was != right, was != right == now, was == right != now
    return counts.tolist()


def symspell():
    """Its closest, commonest word for each lower-case word."""
    from symspellpy import SymSpell, Verbosity

    peer = SymSpell()
    peer.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    def replace(match):
        return peer.lookup(match[0], Verbosity.TOP, include_unknown=True)[0].term

    return lambda text: re.sub(r"(?<![\w'-])[a-z]+(?![\w'-])", replace, text)


def report(data, nltk, part):
    predictor, pairs = burstlm.Predictor(), holbrook(data)
    clean = clean_texts(data, nltk, part, 600)
    mixed = [line for lines in clean.values() for line in lines[:200]]
    systems = {"burstlm": lambda text: predictor.correct(text, False), "SymSpell": symspell()}
    sets = {"Holbrook, left out": pairs[TUNING_LINES:], "Holbrook, all": pairs}
    sets = sets if part == "test" else {"Holbrook, tuning": pairs[:TUNING_LINES]}
    past_a_capital = r"(?<=[a-z,] [A-Z])[a-z]{3,}(?= )"
    sets |= {"random slips": mistyped(mixed), "slips in names": mistyped(mixed, past_a_capital)}
    for title, chosen in sets.items():
        for name, correct in systems.items():
            errors, fixed, broken = tally(correct, chosen)
            net = (fixed - broken) / errors
            print(f"{title:20}{name:10}{errors} errors, {fixed} fixed, {broken} broken: {net:.1%}")
    for title, lines in clean.items():
        words = sum(len(line.split()) for line in lines)
        ours = [change[2:] for line in lines for change in predictor.corrections(line)]
        theirs = tally(systems["SymSpell"], zip(lines, lines, strict=True))[2]
        print(
            f"clean {title}: {words} words, SymSpell changes {theirs}, burstlm {len(ours)}:", *ours
        )
    new = with_new_words(data, part, predictor)
    for name, correct in systems.items():
        lost = sum(len(words - set(correct(line).split())) for line, words in new)
        print(f"unlisted words: {name} changes {lost} of {sum(len(words) for _, words in new)}")
    named = unlisted_names([*clean["news"], *clean["fiction"]], predictor)
    lost = [c[2:] for line, names in named for c in predictor.corrections(line) if c.typed in names]
    print(f"unlisted names: burstlm changes {len(lost)} of {sum(len(n) for _, n in named)}:", *lost)
    spaced = misspaced(mixed)
    restored = sum(predictor.correct(typed) == meant for typed, meant in spaced)
    print(f"misplaced spaces: {restored} of {len(spaced)} sentences restored")
    for title, lines in {"Holbrook": [typed for typed, _ in pairs], "clean": mixed}.items():
        for before in ("", " ".join(clean["news"][:200]) + "\n"):
            fresh, seconds = burstlm.Predictor(), []
            fresh.correct("Warm teh kernels.", before=before)
            for line in lines[:: 3 if before else 1]:
                start = time.perf_counter()
                fresh.correct(line, before=before)
                seconds.append(time.perf_counter() - start)
            median, slow, worst = np.percentile(seconds, [50, 99, 100]) * 1000
            title += ", after a document" * bool(before)
            print(f"{title}: median {median:.1f} ms, 99% {slow:.1f} ms, slowest {worst:.1f} ms")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("nltk", type=Path, help="the nltk_data folder")
    parser.add_argument("--dev", action="store_true", help="use the texts that are for tuning")
    given = parser.parse_args()
    report(given.data, given.nltk, "dev" if given.dev else "test")
