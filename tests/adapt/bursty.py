"""Small made-up texts in which words come in bursts, and models of them."""

import random
from functools import cache

import numpy as np

import burstlm
from burstlm.adapt.texts import encode


def documents(seed, count, sentences=25):
    """Each has a topic and a few names of its own. Sentences go determiner, noun, verb, name."""
    generator = random.Random(seed)

    def document():
        topic = generator.randrange(12)
        names = [f"n{int(generator.paretovariate(0.25)) % 3000}x" for _ in range(3)]

        def sentence():
            noun = f"t{topic}w{int(generator.expovariate(0.2))}"
            verb = f"v{int(generator.expovariate(0.1))}"
            return f"{generator.choice(['the', 'a'])} {noun} {verb} {generator.choice(names)}"

        return "\n".join(sentence() for _ in range(sentences))

    return [document() for _ in range(count)]


@cache
def fitted():
    """Just large enough for classes, neighbours and a gate of its own."""
    return burstlm.train(documents(0, 330), 3, tokens="whitespace")


@cache
def built_in():
    return burstlm.train(documents(0, 20), 3, tokens="whitespace")


def ids(model, text):
    return encode(model.tokenizer.spaced(text), model.parts.vocabulary)


def distribution_after(model, tokens):
    reader = model.adaptive.reader()
    reader.extend(tokens)
    return np.trim_zeros(reader.distribution(), "b")
