"""Each command of keypads, spelling, rescoring and documents, at a usual size and ten times it."""

import json
import random
import re
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby, islice

from common import BURSTLM, arguments, plain_copy, run, workspace
from xopen import xopen

from burstlm.predict.channels.layouts import layout_of
from burstlm.predict.language import ENGLISH

HYPOTHESES = 50


def near_misses(sentences):
    """N-best lists in which each hypothesis has one word changed."""
    draw = random.Random(0)
    for number, words in enumerate(map(str.split, sentences)):
        places = [draw.randrange(len(words)) for _ in range(HYPOTHESES)]
        others = [draw.choice(draw.choice(sentences).split()) for _ in places]
        texts = [
            " ".join([*words[:n], w, *words[n + 1 :]]) for n, w in zip(places, others, strict=True)
        ]
        hypotheses = [{"text": text, "score": -draw.random()} for text in texts]
        yield {"document": number // 100, "reference": " ".join(words), "hypotheses": hypotheses}


def commands(data, work, scale):
    """The arguments of each, by title."""

    def written(name, lines):
        (work / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return work / name

    with xopen(data / "ap/1988.jsonl.gz") as lines:
        news = [json.loads(line)["text"] for line in islice(lines, 20 * scale)]
    speech = plain_copy(data, "switchboard/train.txt", work, blank_lines=False)
    spoken = speech.read_text("utf-8").splitlines()[: 300 * scale]
    with xopen(min(data.glob("imdb/train.txt*"))) as lines:
        documents = ("".join(part) for blank, part in groupby(lines, str.isspace) if not blank)
        reviews = [*islice(documents, 5000 * scale)]
    keys = filter(None, map(layout_of("phone").keys_for, " ".join(spoken).split()[: 1000 * scale]))
    lists = written("lists.jsonl", map(json.dumps, near_misses(spoken)))
    templates = [re.sub(r"\b(in|on|at)\b", "{in|on|at}", line) for line in spoken]
    corpus = written("reviews.jsonl", (json.dumps({"text": text}) for text in reviews))
    authors = [written(f"{n}.txt", reviews[n : 2000 * scale : 5]) for n in range(5)]
    rescore = ["rescore", ENGLISH / "model.blm", lists, "--dev", lists]
    return {
        f"keypad, {1000 * scale:,} words": ["keypad", " ".join(keys)],
        f"correct, {len(' '.join(news).split()):,} words": [
            "correct",
            "-f",
            written("ap.txt", news),
        ],
        f"choose, {len(templates):,} sentences": ["choose", "-f", written("choose.txt", templates)],
        f"rescore, {len(spoken):,} lists": rescore,
        f"rescore --static, {len(spoken):,} lists": [*rescore, "--static"],
        f"authors, {2000 * scale:,} reviews": [
            "authors",
            authors[0],
            *(f"-a{a}" for a in authors[1:]),
        ],
        f"search, {len(reviews):,} reviews": ["search", "a silent vampire film", corpus],
        f"cluster, {len(reviews):,} reviews": ["cluster", corpus],
    }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    given = parser.parse_args()
    # A child's peak memory starts from its parent's, so another process makes the inputs.
    with workspace() as work, ProcessPoolExecutor(1) as maker:
        for scale in given.scales:
            for title, command in maker.submit(commands, given.data, work, scale).result().items():
                seconds, megabytes, _ = run(*BURSTLM, *command)
                print(f"{title:36}{seconds:7.1f} s{megabytes:7.0f} MB", flush=True)
