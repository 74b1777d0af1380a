"""Every command and its Python function, on a text that nothing was tuned to, at two sizes.

The text is the prose of Machado de Assis, in Portuguese, cut into documents of about 400 words.
"""

import argparse
import json
import logging
import random
import shlex
from contextlib import chdir
from pathlib import Path

from common import BURSTLM, best_time, run, workspace

import burstlm
from burstlm.cli.output import print_table

DOCUMENT_WORDS = 400
SO_FAR = "Capitu olhou para mim e disse que"
TEMPLATE = "Ela {olhou|olharam} para {o|a} janela"

# Each command, and the same job in Python. Later rows use the files that earlier ones write.
JOBS = {
    "train train.jsonl --static -o static.blm": lambda: burstlm.train("train.jsonl", static=True),
    "train train.jsonl -o adaptive.blm": lambda: burstlm.train("train.jsonl"),
    "train other.jsonl --static -o other.blm": None,
    "count train.jsonl -o counts.blc": lambda: burstlm.count("train.jsonl"),
    "adapt static.blm --dev test.jsonl -o out.blm": lambda: static().adapted("test.jsonl"),
    "prune static.blm --ngrams 100000 -o out.blm": lambda: burstlm.prune(static(), ngrams=100000),
    "mix static.blm other.blm --dev test.jsonl -o out.blm": lambda: burstlm.mix(
        [static(), burstlm.load("other.blm")], dev="test.jsonl"
    ),
    "compact static.blm -o out.blm": lambda: burstlm.compact(static()),
    "convert static.blm out.arpa": lambda: static().save("out.arpa"),
    "convert out.arpa out.blm": lambda: burstlm.load("out.arpa"),
    "score static.blm train.jsonl": lambda: static().score_many(texts("train.jsonl")),
    "filter static.blm train.jsonl -o out.jsonl": lambda: burstlm.filter_documents(
        static(), "train.jsonl", "out.jsonl"
    ),
    f"predict '{SO_FAR} ' -m adaptive.blm": lambda: predictor().suggest(f"{SO_FAR} "),
    f"distribution '{SO_FAR}' -m adaptive.blm": lambda: adaptive().distribution(SO_FAR),
    "sample -m adaptive.blm --count 100 --seed 0": lambda: adaptive().sample(count=100, seed=0),
    "profile learn person.db train.jsonl": lambda: burstlm.Profile().import_documents(
        "train.jsonl"
    ),
    "keypad 352 34773 783 -m adaptive.blm": lambda: predictor().keypad_sentence("352 34773 783"),
    "correct --file sample.txt -m adaptive.blm": lambda: predictor().correct(
        Path("sample.txt").read_text(encoding="utf-8")
    ),
    "rescore adaptive.blm lists.jsonl --dev lists.jsonl": lambda: burstlm.rescore(
        adaptive(), "lists.jsonl", dev="lists.jsonl"
    ),
    f"choose '{TEMPLATE}' -m adaptive.blm": lambda: burstlm.best_path(adaptive(), TEMPLATE),
    "authors test.jsonl -a train.jsonl -a other.jsonl": lambda: burstlm.Authors(
        {"one": "train.jsonl", "other": "other.jsonl"}
    ).identify("test.jsonl"),
    "search 'olhos de ressaca' train.jsonl": lambda: burstlm.Search("train.jsonl").find(
        "olhos de ressaca"
    ),
    "cluster train.jsonl -k 20": lambda: burstlm.cluster("train.jsonl", 20),
    "eval static.blm test.jsonl": lambda: static().evaluate("test.jsonl"),
    "eval adaptive.blm test.jsonl": lambda: adaptive().evaluate("test.jsonl"),
    "eval adaptive.blm sample.txt --ablate": lambda: adaptive().ablate("sample.txt"),
    f"explain adaptive.blm '{SO_FAR}' ela": lambda: adaptive().explain(SO_FAR, "ela"),
    "keystrokes adaptive.blm sample.txt": lambda: burstlm.keystrokes(predictor(), "sample.txt"),
    "info adaptive.blm": lambda: adaptive().info(),
    "check static.blm": lambda: static().check(),
    "compare static.blm other.blm --test test.jsonl": lambda: burstlm.compare(
        {"one": static(), "other": burstlm.load("other.blm")}, "test.jsonl"
    ),
    "cross-validate train.jsonl --static": lambda: burstlm.cross_validate(
        "train.jsonl", static=True
    ),
    "domains train.jsonl other.jsonl --static": lambda: burstlm.compare_domains(
        {"one": "train.jsonl", "other": "other.jsonl"}, static=True
    ),
    "classics train.jsonl --test test.jsonl": lambda: burstlm.Classics("train.jsonl").compare(
        "test.jsonl"
    ),
    "smoothers train.jsonl --test test.jsonl": lambda: burstlm.compare_smoothers(
        "train.jsonl", "test.jsonl"
    ),
    "adaptation train.jsonl": lambda: burstlm.adaptation("train.jsonl"),
    "neighbours test.jsonl --reference train.jsonl": lambda: study().neighbours().by_frequency(),
    "experiment test.jsonl --train train.jsonl": lambda: study().experiment(),
    "shifts test.jsonl --reference train.jsonl": lambda: study().topic_shifts(),
    "report train.jsonl -o out.html": lambda: burstlm.write_report("train.jsonl", "out.html"),
}


def static():
    return burstlm.load("static.blm")


def adaptive():
    return burstlm.load("adaptive.blm")


def predictor():
    return burstlm.Predictor("adaptive.blm")


def study():
    return burstlm.Study("test.jsonl", "train.jsonl")


def texts(name):
    with Path(name).open(encoding="utf-8") as records:
        return [json.loads(record)["text"] for record in records]


def passages(corpora):
    for path in sorted(corpora.glob("machado/*/*.txt")):
        paragraphs, words = [], 0
        for paragraph in path.read_text("latin-1").split("\n\n"):
            paragraphs.append(" ".join(paragraph.split()))
            words += len(paragraph.split())
            if words >= DOCUMENT_WORDS:
                yield "\n".join(filter(None, paragraphs))
                paragraphs, words = [], 0


def hypotheses(sentence, draw):
    """Twenty readings of a sentence, each with a tenth of its words dropped."""
    readings = [[word for word in sentence.split() if draw.random() > 0.1] for _ in range(20)]
    return [{"text": " ".join(words), "score": -draw.random()} for words in readings]


def write_inputs(documents):
    """Eight tenths to train on, a tenth as another corpus, and a tenth to test."""
    train = [text for number, text in enumerate(documents) if number % 10 > 1]
    other, test = documents[::10], documents[1::10]
    sample, draw = "\n".join(test[::10]), random.Random(0)
    Path("sample.txt").write_text(sample, encoding="utf-8")
    files = {
        "train": [{"text": text} for text in train],
        "other": [{"text": text} for text in other],
        "test": [{"text": text} for text in test],
        "lists": [
            {"reference": line, "hypotheses": hypotheses(line, draw)}
            for line in sample.replace(". ", ".\n").splitlines()
        ],
    }
    for name, records in files.items():
        lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in records]
        Path(f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
    sizes = [sum(len(text.split()) for text in part) for part in (train, test, [sample])]
    print("Words in train, test and sample: {:,}, {:,} and {:,}".format(*sizes), flush=True)


def as_commands(folder, documents, jobs):
    folder.mkdir()
    with chdir(folder):
        write_inputs(documents)
        return {command: run(*BURSTLM, *shlex.split(command)) for command in jobs}


def in_python(folder, jobs):
    with chdir(folder):
        return {command: best_time([job], repeats=1)[0] for command, job in jobs.items() if job}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="NLTK's corpora folder")
    parser.add_argument("--only", nargs="+", help="commands to time, besides making their models")
    given = parser.parse_args()
    logging.getLogger("burstlm").disabled = True
    jobs = {
        command: job if wanted else None
        for command, job in JOBS.items()
        if (wanted := not given.only or command.split()[0] in given.only)
        or command.startswith("train")
    }
    documents = list(passages(given.corpora))
    shares = {"compiling": 20, "small": 10, "large": 1}
    with workspace() as work:
        # Commands come first, since a child's peak memory is at least its parent's.
        _, small, large = (
            as_commands(work / size, documents[: len(documents) // share], jobs)
            for size, share in shares.items()
        )
        _, small_calls, large_calls = (in_python(work / size, jobs) for size in shares)
    rows = []
    for job in small_calls:
        times = small[job].seconds, large[job].seconds, small_calls[job], large_calls[job]
        rows.append([job, *(f"{each:.2f}" for each in times), f"{large[job].megabytes:,.0f}"])
    print_table(["command", "small", "large", "Python small", "Python large", "MB large"], rows)


if __name__ == "__main__":
    main()
