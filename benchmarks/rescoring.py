"""Word error rates before and after rescoring real n-best lists; and paths through alternatives.

The lists are PocketSphinx's, with its own English models, for the first sentences of Switchboard
conversations as spoken by Flite. Making them takes some minutes, so they are kept in a folder.
"""

import json
import math
import re
import subprocess
import time
import wave
from itertools import cycle, islice
from pathlib import Path

from common import arguments, plain_copy, workspace

import burstlm

CONVERSATIONS = {"dev": 5, "test": 12}
SENTENCES, HYPOTHESES, VOICES = 30, 50, ("slt", "rms", "awb", "kal16")
CHOICES = ["a an the", "is are", "was were", "has have", "in on at", "to for of", "this these"]


def conversations(data, part, work):
    text = plain_copy(data, f"switchboard/{part}.txt", work).read_text("utf-8")
    return [each.splitlines() for each in text.strip().split("\n\n")]


def recognise(spoken, work):
    from pocketsphinx import Decoder

    recogniser, sound = Decoder(loglevel="FATAL"), work / "sentence.wav"
    for number, (sentences, voice) in enumerate(zip(spoken, cycle(VOICES))):
        for sentence in sentences[:SENTENCES]:
            subprocess.run(["flite", "-voice", voice, "-t", sentence, "-o", sound], check=True)
            with wave.open(str(sound)) as samples:
                recogniser.start_utt()
                recogniser.process_raw(samples.readframes(samples.getnframes()), full_utt=True)
                recogniser.end_utt()
            scores = {}
            for each in filter(None, islice(recogniser.nbest() or (), 4 * HYPOTHESES)):
                # PocketSphinx drops ten bits of each log score.
                scores.setdefault(each.hypstr, 1024 * math.log10(each.score))
            # Its own answer comes from another search, and is the one to beat.
            answer = recogniser.hyp().hypstr if recogniser.hyp() else ""
            best = max(scores.values(), default=0)
            scores = {answer: best} | {text: s for text, s in scores.items() if text != answer}
            hypotheses = [{"text": t, "score": s} for t, s in islice(scores.items(), HYPOTHESES)]
            yield {"document": number, "reference": sentence, "hypotheses": hypotheses}


def right_choices(model, spoken):
    """Each word of CHOICES gives way to its whole group."""
    groups = {word: "{" + "|".join(each.split()) + "}" for each in CHOICES for word in each.split()}
    right = total = 0
    for sentences in spoken:
        templates = [
            re.sub(r"\S+", lambda word: groups.get(word[0], word[0]), s) for s in sentences
        ]
        for found, meant in zip(burstlm.best_paths(model, templates), sentences, strict=True):
            pairs = [
                p for p in zip(found.text.split(), meant.split(), strict=True) if p[1] in groups
            ]
            right, total = right + sum(one == other for one, other in pairs), total + len(pairs)
    return f"{right / total:.1%} of {total:,}"


def main():
    parser = arguments(__doc__)
    parser.add_argument("lists", type=Path, help="a folder for the n-best lists")
    parser.add_argument("--model", help="the default model of switchboard, to save training it")
    given = parser.parse_args()
    given.lists.mkdir(exist_ok=True)
    paths = {part: given.lists / f"{part}.jsonl" for part in CONVERSATIONS}
    with workspace() as work:
        spoken = {part: conversations(given.data, part, work) for part in paths}
        for part, path in paths.items():
            if not path.exists():
                lists = recognise(spoken[part][: CONVERSATIONS[part]], work)
                path.write_text("".join(f"{json.dumps(each)}\n" for each in lists), "utf-8")
        train, dev = (
            plain_copy(given.data, f"switchboard/{n}.txt", work) for n in ("train", "dev")
        )
        unigram = burstlm.train(train, 1, tokens="whitespace", static=True)
        if given.model:
            model = burstlm.load(given.model)
        else:
            model = burstlm.train(train, tokens="whitespace", dev=dev)
    models = {"unigram": unigram, "5-gram": model.without_adaptation(), "adaptive": model}
    for name, each in models.items():
        start = time.perf_counter()
        found = burstlm.rescore(each, paths["test"], dev=paths["dev"])
        print(f"{name}: {found.errors}, {found.weights}, {time.perf_counter() - start:.1f} s")
        print(f"{name}: right alternatives {right_choices(each, spoken['test'][:20])}")


if __name__ == "__main__":
    main()
