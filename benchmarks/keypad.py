"""First-choice accuracy of keypad entry on switchboard, and its time beside a suggestion's."""

import random
import time

import numpy as np
from common import arguments, plain_copy, workspace

import burstlm
from burstlm.predict.channels.layouts import layout_of

WRONG_KEYS = 0.02


def accuracy(model, conversations, layout="phone", wrong_keys=0.0):
    """By word and by sentence. The text before is always right, and unknown words count."""
    predictor, keys, draw = burstlm.Predictor(model), layout_of(layout), random.Random(0)
    settings, right, total = {"layout": layout, "wrong_keys": wrong_keys}, np.zeros(2), 0

    def pressed(key):
        others = [other for other in keys.keys if other != key]
        return draw.choice(others) if draw.random() < wrong_keys else key

    for sentences in conversations:
        text = ""
        for sentence in sentences:
            words = [word for word in sentence.split() if keys.keys_for(word)]
            groups = ["".join(map(pressed, keys.keys_for(word))) for word in words]
            decoded = predictor.keypad_sentence(" ".join(groups), text, **settings).split()
            for word, group, in_sentence in zip(words, groups, decoded, strict=True):
                first = [each.word.lower() for each in predictor.keypad(group, text, 1, **settings)]
                right += first == [word], in_sentence.lower() == word
                text += f"{word} "
            text, total = text + "\n", total + len(words)
    return f"by word {right[0] / total:.2%}, by sentence {right[1] / total:.2%} of {total:,} words"


def microseconds(model, sentences):
    """The mean and the 99th percentile over every key press."""
    letters, keypad, keys_for = *map(burstlm.Predictor, [model] * 2), layout_of("phone").keys_for
    keypad.keypad("99999"), letters.suggest("zzzzq")
    text, seconds = "", []
    for sentence in sentences:
        for word in filter(keys_for, sentence.split()):
            for size in range(1, len(word) + 1):
                typed, keys = text + word[:size], keys_for(word[:size])
                start = time.perf_counter()
                letters.suggest(typed)
                middle = time.perf_counter()
                keypad.keypad(keys, text)
                seconds.append((middle - start, time.perf_counter() - middle))
            text += f"{word} "
        text += "\n"
    means, slow = np.mean(seconds, axis=0) * 1e6, np.percentile(seconds, 99, axis=0) * 1e6
    return f"suggest {means[0]:.0f} us ({slow[0]:.0f}), keypad {means[1]:.0f} us ({slow[1]:.0f})"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--model", help="the default model of switchboard, to save training it")
    parser.add_argument("--conversations", type=int, default=4)
    given = parser.parse_args()
    with workspace() as work:
        names = (f"switchboard/{part}.txt" for part in ("train", "dev", "test"))
        train, dev, test = (plain_copy(given.data, name, work) for name in names)
        spoken = [each.splitlines() for each in test.read_text("utf-8").strip().split("\n\n")]
        unigram = burstlm.train(train, 1, tokens="whitespace", static=True)
        if given.model:
            model = burstlm.load(given.model)
        else:
            model = burstlm.train(train, tokens="whitespace", dev=dev)
    print(f"switchboard: {microseconds(model, spoken[0])}")
    print(f"English: {microseconds(None, spoken[0])}", flush=True)
    models = {"unigram": unigram, "5-gram": model.without_adaptation(), "adaptive": model}
    for settings in ("phone", 0.0), ("phone", WRONG_KEYS), ("four", 0.0):
        for name, each in models.items():
            found = accuracy(each, spoken[: given.conversations], *settings)
            print(*settings, f"{name}: {found}", flush=True)


if __name__ == "__main__":
    main()
