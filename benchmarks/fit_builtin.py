"""Fit the networks that come with the package, for models that are made adaptive without a corpus.

Static models of many kinds and sizes read development text from their own domain and from others.
Only the networks' weights are kept: they hold no words.
"""

from dataclasses import replace

from common import arguments, plain_copy, workspace

import burstlm
from burstlm.adapt.builtin import NETWORKS
from burstlm.adapt.counting import parts_without_corpus
from burstlm.adapt.layout import WITHOUT_CORPUS
from burstlm.adapt.learning import Schedule, fit_boost, fit_gate
from burstlm.adapt.lexicon import stem_numbers
from burstlm.adapt.passes import Trial, boost_examples, gate_examples
from burstlm.adapt.reader import AdaptiveModel
from burstlm.adapt.texts import Text
from burstlm.base.container import with_prefix, write_container
from burstlm.text.corpus import read_corpus

# The corpus, how many of its lines to count, the order, the tokenizer, and the texts to read.
RECIPES = [
    ("ap", None, 3, "whitespace", ["ap", "switchboard", "aac", "wikitext2"]),
    ("ap", 8000, 5, "whitespace", ["ap", "ptb"]),
    ("ap", 800, 5, "whitespace", ["ap"]),
    ("ap", 40, 3, "whitespace", ["ap"]),
    ("ap", None, 1, "whitespace", ["ap"]),
    ("ap", 3000, 7, "chars", ["ap", "aac"]),
    ("switchboard", None, 3, "whitespace", ["switchboard", "aac", "ap"]),
    ("switchboard", 60000, 2, "whitespace", ["switchboard", "aac"]),
    ("switchboard", 3000, 5, "whitespace", ["switchboard", "aac"]),
    ("switchboard", 200, 5, "whitespace", ["switchboard", "aac"]),
    ("switchboard", 500, 4, "chars", ["switchboard"]),
    ("wikitext2", None, 5, "whitespace", ["wikitext2"]),
    ("imdb", 250000, 3, "text", ["switchboard", "aac", "ap", "wikitext2"]),
    ("ptb", None, 4, "whitespace", ["ptb"]),
]
TOKENS_PER_TEXT = 16_000


def trials(data, work):
    for seed, (name, lines, order, tokens, texts) in enumerate(RECIPES):
        corpus = plain_copy(data, f"{name}/train.txt", work)
        corpus.write_text("".join(corpus.read_text("utf-8").splitlines(True)[:lines]), "utf-8")
        parts = burstlm.train(corpus, order, tokens=tokens, static=True).parts
        stems = stem_numbers(parts.vocabulary.words)
        model = AdaptiveModel(parts.trie, parts_without_corpus(WITHOUT_CORPUS, parts.trie, stems))
        for other in texts:
            dev = read_corpus(plain_copy(data, f"{other}/dev.txt", work), parts.tokenizer)
            yield Trial(model, Text.of(dev, parts.vocabulary).sample(TOKENS_PER_TEXT, 4000, seed))


def main():
    data = arguments(__doc__).parse_args().data
    with workspace() as work:
        ungated = list(trials(data, work))
    examples = gate_examples(ungated, sum(len(text.tokens) for _, text in ungated))
    start = ungated[0].model.adapter
    gate = fit_gate(start.gate, examples, Schedule(6, 256, 3e-3, 0.1), seed=0)
    gated = [
        Trial(model.with_adapter(replace(model.adapter, gate=gate)), text.sample(7000, 4000, 0))
        for model, text in ungated
    ]
    schedule = Schedule(6, 128, 5e-3, 0.02)
    boost, _ = fit_boost(start.boost, start.tilt, boost_examples(gated, 0), schedule, seed=0)
    sections = with_prefix("gate", gate._asdict()) | with_prefix("boost", boost._asdict())
    write_container(NETWORKS, {}, sections)


if __name__ == "__main__":
    main()
