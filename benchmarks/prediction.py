"""Keys saved with five suggestions, and the delay of each, beside Onboard and presage."""

import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
from common import BURSTLM, arguments, plain_copy, run, workspace

import burstlm
from burstlm.cli.output import print_table
from burstlm.evaluate.keystrokes import type_documents
from burstlm.evaluate.keystrokes_baseline import SimplePredictor
from burstlm.evaluate.keystrokes_rules import steps_of

WINDOW = 5
RULES = burstlm.Conventions(punctuation="attached")
PARTS = ("start", "savings", "delay", "stress")
ENGLISH, LEARNED = "aac", "aac-learned"
CORPORA = ("switchboard", "ap", "imdb", ENGLISH, LEARNED)
TIMED_WORDS = 3000


class Bench:
    def __init__(self, given, work):
        self.given, self.work = given, work
        self.predictor = cache(self._predictor)

    def text(self, corpus, split):
        if corpus == "imdb":
            return self._reviews(split)
        name = f"{corpus.partition('-')[0]}/{split}.txt"
        return plain_copy(self.given.data, name, self.work).read_text(encoding="utf-8")

    def documents(self, corpus):
        return self.text(corpus, self.given.split).strip().split("\n\n")

    def systems(self, corpus):
        found = {"burstlm": words_of(self.predictor(corpus))}
        if not self.given.no_peers and corpus != LEARNED:
            import typing_peers

            if corpus == ENGLISH:
                found["Onboard"] = typing_peers.stock_onboard()
                found["presage"] = typing_peers.stock_presage(self.work)
            else:
                found["Onboard"] = typing_peers.TrainedOnboard(self.text(corpus, "train"))
        return found

    def _predictor(self, corpus):
        if corpus == ENGLISH:
            return burstlm.Predictor()
        if corpus == LEARNED:
            predictor = burstlm.Predictor(profile=self.work / "aac.db")
            predictor.learn(self.text(corpus, "train.raw"))
            return predictor
        path = (self.given.models or self.work) / f"{corpus}.blm"
        if not path.exists():
            train, dev = (self.text(corpus, split).split("\n\n") for split in ("train", "dev"))
            burstlm.train(train, dev=dev, tokens="whitespace").save(path)
        return burstlm.Predictor(path)

    def _reviews(self, split):
        """Some reviews, as lower-case words. The dev set is cut from the training file."""
        name, first, count = {
            "train": ("train", 0, 2000),
            "dev": ("train", 2000, 150),
            "test": ("test", 0, 60),
        }[split]
        with plain_copy(self.given.data, f"imdb/{name}.txt", self.work).open("rb") as file:
            start = file.read(8_000_000).decode(errors="ignore").lower()

        def words(review):
            lines = (
                " ".join(word for word in line.split() if word.replace("'", "", 1).isalpha())
                for line in review.split("\n")
            )
            return "\n".join(filter(None, lines))

        return "\n\n".join(map(words, start.split("\n\n")[first : first + count])) + "\n"


def words_of(predictor):
    return lambda text, k: [each.word for each in predictor.suggest(text, k)]


def typed(suggest, documents, after=""):
    """The percentage of keys saved, and the microseconds of each call."""
    seconds = []

    def timed(text, k):
        text = after + text
        start = time.perf_counter()
        offered = suggest(text, k)
        seconds.append(time.perf_counter() - start)
        return offered

    steps = [steps_of(document.split("\n"), RULES) for document in documents]
    unaided = sum(step.unaided for document in steps for step in document)
    pressed = type_documents(timed, steps, [WINDOW], RULES)[WINDOW]
    return 100 * (1 - pressed / unaided), 1e6 * np.array(seconds)


def first_words(documents, count):
    sizes = np.cumsum([len(document.split()) for document in documents])
    return documents[: sizes.searchsorted(count) + 1]


def spread(delays):
    return [round(delays.mean()), round(np.percentile(delays, 99))]


def savings(bench):
    rows = []
    for corpus in bench.given.corpora:
        systems = bench.systems(corpus)
        if corpus != LEARNED:
            systems["Trnka's"] = SimplePredictor(bench.predictor(corpus).language).suggest
        for name, suggest in systems.items():
            rows.append([corpus, name, round(typed(suggest, bench.documents(corpus))[0], 2)])
    print_table(["text", "predictor", "% saved"], rows)


def delay(bench):
    rows = []
    for corpus in bench.given.corpora:
        systems, documents = bench.systems(corpus), bench.documents(corpus)
        delays = {name: [] for name in systems}
        typed(systems["burstlm"], [documents[-1][:500]])
        # Rivals take turns, so that a slow spell hits them alike.
        for turn in np.array_split(np.array(first_words(documents, TIMED_WORDS), object), 5):
            for name, suggest in systems.items() if len(turn) else ():
                delays[name].append(typed(suggest, turn)[1])
        rows += [[corpus, name, *spread(np.concatenate(each))] for name, each in delays.items()]
    print_table(["text", "predictor", "mean us", "99th percentile"], rows)


def backspacing(suggest, text, presses):
    suggest(text, WINDOW)
    delays = []
    for size in range(len(text) - 1, len(text) - 1 - presses, -1):
        shorter, start = text[:size], time.perf_counter()
        suggest(shorter, WINDOW)
        delays.append(time.perf_counter() - start)
    return 1e6 * np.array(delays)


def stress(bench):
    """The first corpus's model, with its training text as the long document and the profile."""
    corpus = bench.given.corpora[0]
    language = bench.predictor(corpus).language
    source = "switchboard" if corpus in (ENGLISH, LEARNED) else corpus
    words = bench.text(source, "train").replace("\n", "\n ").split(" ")
    words = list(filter(str.strip, words))
    long, million = (
        " ".join((words * 2)[:count]).replace("\n ", "\n") + "\n" for count in (10**5, 10**6)
    )
    text = "\n".join(first_words(bench.documents(source), TIMED_WORDS))
    rows = []
    with burstlm.Profile(bench.work / "million.db") as profile:
        start = time.perf_counter()
        profile.learn(million)
        seconds = time.perf_counter() - start
        print(f"Learned a million words in {seconds:.1f} s: {profile.path.stat().st_size:,} bytes")
        for name, used in ("no profile", None), ("a million words", profile):
            suggest = words_of(burstlm.Predictor(language, used))
            typed(suggest, [text[-500:]])
            cases = {
                "a new document": typed(suggest, [text])[1],
                "after 100,000 words": typed(suggest, [text], after=long)[1],
                "backspaces there": backspacing(suggest, long + text, 5000),
            }
            rows += [[name, case, *spread(delays)] for case, delays in cases.items()]
    print_table(["profile", "typing", "mean us", "99th percentile"], rows)


def start(bench):
    lines = "import burstlm; burstlm.Predictor().suggest('I want to ')"
    commands = {
        "burstlm predict": [*BURSTLM, "predict", "I want to "],
        "Predictor().suggest": [sys.executable, "-c", lines],
    }
    best = {name: min(run(*command) for _ in range(4)) for name, command in commands.items()}
    rows = [[name, round(each.seconds, 2), round(each.megabytes)] for name, each in best.items()]
    print_table(["to the first suggestion", "seconds", "MB"], rows)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--models", type=Path, help="a folder to keep trained models in")
    parser.add_argument("--no-peers", action="store_true")
    given = parser.parse_args()
    with workspace() as work:
        bench = Bench(given, work)
        # A child process inherits its parent's peak memory, so `start` comes first.
        for part in (start, savings, delay, stress):
            if part.__name__ in given.parts:
                part(bench)
                print(flush=True)


if __name__ == "__main__":
    main()
