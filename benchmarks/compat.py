"""The stand-in for KenLM's module beside the real one, and `filter` beside `score_many`."""

import json

import kenlm
import pyarrow
import pyarrow.parquet
from common import arguments, best_time, plain_copy, workspace

import burstlm
import burstlm.compat.kenlm as compat
from burstlm.cli.output import print_table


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


def main():
    parser = arguments(__doc__)
    parser.add_argument("--corpus", default="imdb")
    parser.add_argument("--no-kenlm", action="store_true", help="time filter alone")
    given = parser.parse_args()
    with workspace() as work:
        train = plain_copy(given.data, f"{given.corpus}/train.txt", work)
        model = burstlm.train(train, order=5, tokens="whitespace", static=True)
        test = plain_copy(given.data, f"{given.corpus}/test.txt", work).read_text(encoding="utf-8")
        sentences = list(filter(None, test.split("\n")))
        if not given.no_kenlm:
            header = ["ns a call", "burstlm", "KenLM", "time ratio"]
            print_table(header, list(module_rows(model, sentences, work)))
        records = {"documents": test.split("\n\n"), "sentences": sentences}
        rows = [filter_rows(model, name, texts * 10, work) for name, texts in records.items()]
        print_table(["MB of text a second", "score_many", "JSON Lines", "Parquet"], rows)


if __name__ == "__main__":
    main()
