"""The stand-ins for KenLM beside the real module, and `filter` beside `score_many`."""

import json
import time

import kenlm
import numpy as np
import pyarrow
import pyarrow.parquet
import pyctcdecode
from common import arguments, best_time, plain_copy, workspace
from rapidfuzz.distance import Levenshtein

import burstlm
import burstlm.compat.kenlm as compat
from burstlm.cli.output import print_table
from burstlm.compat.pyctcdecode import LanguageModel, build_ctcdecoder


def calls(module, model, sentences):
    """Each way to use the module, as a job and the number of calls that it makes."""
    split = [[*sentence.split(), "</s>"] for sentence in sentences]

    def two_states(method):
        state, after = module.State(), module.State()
        for words in split:
            model.BeginSentenceWrite(state)
            for word in words:
                method(state, word, after)
                state, after = after, state

    def new_states():
        for words in split:
            state = module.State()
            model.BeginSentenceWrite(state)
            for word in words:
                after = module.State()
                model.BaseScore(state, word, after)
                state = after

    count, lines = sum(map(len, split)), len(sentences)
    return {
        "BaseScore": (lambda: two_states(model.BaseScore), count),
        "BaseScore into a new State": (new_states, count),
        "BaseFullScore": (lambda: two_states(model.BaseFullScore), count),
        "in": (lambda: [word in model for words in split for word in words], count),
        "score": (lambda: [model.score(each) for each in sentences], lines),
        "score, eos=False": (lambda: [model.score(each, eos=False) for each in sentences], lines),
        "full_scores": (lambda: [list(model.full_scores(each)) for each in sentences], lines),
    }


def module_rows(model, sentences, work):
    model.save(work / "model.arpa")
    ours = calls(compat, compat.Model(model), sentences)
    theirs = calls(kenlm, kenlm.Model(str(work / "model.arpa")), sentences)
    for name, (job, count) in ours.items():
        mine, peer = best_time([job, theirs[name][0]], 3)
        yield [name, round(mine / count * 1e9), round(peer / count * 1e9), f"{mine / peer:.2f}"]


def filter_rows(model, name, texts, work):
    records = [{"id": index, "text": text} for index, text in enumerate(texts)]
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    (work / "in.jsonl").write_text(lines, encoding="utf-8")
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), work / "in.parquet")
    jobs = [
        lambda: model.score_many(texts),
        lambda: burstlm.filter_documents(model, work / "in.jsonl", work / "out.jsonl"),
        lambda: burstlm.filter_documents(model, work / "in.parquet", work / "out.parquet"),
    ]
    size = sum(len(text.encode()) for text in texts)
    return [name, *(round(size / seconds / 1e6) for seconds in best_time(jobs, 3))]


def noisy_logits(text, labels, random):
    """In place of an acoustic model: each character and then a blank, under Gaussian noise."""
    frames = [labels.index(label) for character in text for label in (character, "")]
    logits = random.normal(0, 3, (len(frames), len(labels)))
    logits[np.arange(len(frames)), frames] += 11
    return logits


def decoder_rows(data, work, utterances=150):
    """The first sentences of AP's test stories, in order, with a trigram and 25 beams."""
    train = plain_copy(data, "ap/train.txt", work)
    model = burstlm.train(train, order=3, tokens="whitespace", static=True)
    model.save(arpa := str(work / "ap.arpa"))
    lines = plain_copy(data, "ap/test.txt", work).read_text(encoding="utf-8").split("\n")
    spoken = list(filter(None, lines))[:utterances]
    labels, random = ["", *sorted(set("".join(spoken)))], np.random.default_rng(0)
    heard = [noisy_logits(text, labels, random) for text in spoken]
    adaptive = LanguageModel(model.adapted(), adaptive=True)
    adaptive.model.distribution("the")
    alphabet = pyctcdecode.Alphabet.build_alphabet(labels)
    decoders = {
        "KenLM": pyctcdecode.build_ctcdecoder(labels, arpa),
        "burstlm": build_ctcdecoder(labels, arpa),
        "burstlm, adaptive": pyctcdecode.BeamSearchDecoderCTC(alphabet, adaptive),
    }
    found, seconds = {name: [] for name in decoders}, dict.fromkeys(decoders, 0)
    for logits in heard:
        for name, decoder in decoders.items():
            start = time.perf_counter()
            found[name].append(decoder.decode(logits, beam_width=25))
            seconds[name] += time.perf_counter() - start
        adaptive.text_so_far += found["burstlm, adaptive"][-1] + "\n"
    meant = [text.split() for text in spoken]
    for name, texts in found.items():
        same = sum(map(str.__eq__, texts, found["KenLM"]))
        errors = sum(map(Levenshtein.distance, meant, map(str.split, texts)))
        rate = f"{errors} of {sum(map(len, meant))}"
        yield [name, f"{same} of {len(texts)}", rate, f"{seconds[name]:.2f}"]


def main():
    parts = ["module", "filter", "decoder"]
    parser = arguments(__doc__)
    parser.add_argument("--corpus", default="wikitext2")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    with workspace() as work:
        train = plain_copy(given.data, f"{given.corpus}/train.txt", work)
        model = burstlm.train(train, order=5, tokens="whitespace", static=True)
        if "module" in given.only:
            test = plain_copy(given.data, f"{given.corpus}/test.txt", work, blank_lines=False)
            sentences = test.read_text(encoding="utf-8").split("\n")[:-1]
            header = ["ns a call", "burstlm", "KenLM", "time ratio"]
            print_table(header, list(module_rows(model, sentences, work)))
        if "filter" in given.only:
            reviews = plain_copy(given.data, "imdb/test.txt", work).read_text(encoding="utf-8")
            records = {"reviews": reviews.split("\n\n"), "sentences": reviews.split("\n")}
            rows = [filter_rows(model, name, texts * 20, work) for name, texts in records.items()]
            print_table(["MB of text a second", "score_many", "JSON Lines", "Parquet"], rows)
        if "decoder" in given.only:
            header = ["pyctcdecode with", "as with KenLM", "word errors", "seconds"]
            print_table(header, list(decoder_rows(given.data, work)))


if __name__ == "__main__":
    main()
