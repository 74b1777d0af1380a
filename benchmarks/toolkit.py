"""Smoothers, pruning, mixing and the compact form, beside OpenGrm and KenLM."""

import subprocess
from functools import partial

from common import BURSTLM, arguments, best_time, plain_copy, run, workspace

import burstlm
import burstlm.compat.kenlm as compat
from burstlm.cli.output import print_table
from burstlm.ngram.smoothing.settings import FORMS


class Bench:
    """One corpus, and a folder to work in."""

    def __init__(self, data, corpus, work):
        self.data, self.corpus, self.work = data, corpus, work
        self.train = self.text("train")
        self.test = self.text("test")

    def text(self, part, corpus=None):
        return plain_copy(self.data, f"{corpus or self.corpus}/{part}.txt", self.work, False)

    def model(self, order, smoothing="kneser-ney", text=None):
        text = text or self.train
        return burstlm.train(text, order, tokens="whitespace", smoothing=smoothing, static=True)

    def saved(self, model, name):
        model.save(self.work / name)
        return self.work / name

    def as_fst(self, model, name):
        arpa, fst = self.saved(model, "to-fst.arpa"), self.work / name
        run("ngramread", "--ARPA", "--OOV_symbol=<unk>", arpa, fst)
        return fst

    def from_fst(self, fst):
        run("ngramprint", "--ARPA", fst, self.work / "from-fst.arpa")
        return burstlm.load(self.work / "from-fst.arpa")

    def perplexity(self, model):
        return f"{model.evaluate(self.test).perplexity_known:.2f}"


def size(model):
    return sum(model.info()["ngrams"])


def smoothers(bench):
    yield ["5-grams, from text", "seconds", "of Kneser-Ney's"]
    seconds = best_time([partial(bench.model, 5, method) for method in FORMS], 2)
    for method, taken in zip(FORMS, seconds, strict=True):
        yield [method, f"{taken:.2f}", f"{taken / seconds[0]:.2f}"]


def pruning(bench):
    """Each tool goes from its own file to its own file, as a whole process."""
    perplexities = ["refitted", "--no-refit", "ngramshrink"]
    yield ["model", "n-grams", *perplexities, *(f"{each}, s" for each in perplexities)]
    blm, fst = bench.work / "pruned.blm", bench.work / "pruned.fst"
    for order, smoothing in (3, "katz"), (5, "kneser-ney"):
        model, name = bench.model(order, smoothing), f"{smoothing} {order}"
        ours, theirs = bench.saved(model, "full.blm"), bench.as_fst(model, "full.fst")
        yield [name, size(model), *[bench.perplexity(model)] * 3, "", "", ""]
        for share in 0.3, 0.05:
            target = f"--target_number_of_ngrams={int(share * size(model))}"
            shrink = run("ngramshrink", "--method=relative_entropy", target, theirs, fst)
            shrunk, found, runs = bench.from_fst(fst), [], []
            for how in "--refit", "--no-refit":
                runs.append(run(*BURSTLM, "prune", ours, "-o", blm, "--ngrams", size(shrunk), how))
                found.append(bench.perplexity(burstlm.load(blm)))
            seconds = [f"{each.seconds:.2f}" for each in (*runs, shrink)]
            yield [name, size(shrunk), *found, bench.perplexity(shrunk), *seconds]


def variable_length(bench):
    yield ["model", "n-grams", "MB", "perplexity", "longest"]

    def row(name, model):
        megabytes = f"{model.info()['bytes'] / 1e6:.1f}"
        return [name, size(model), megabytes, bench.perplexity(model), model.order]

    trigram = bench.model(3)
    yield row("order 3", trigram)
    for order in 5, 9, 12:
        model = bench.model(order)
        yield row(f"order {order}", model)
        yield row(f"order {order}, pruned", burstlm.prune(model, ngrams=size(trigram)))
    rare = burstlm.Smoothing(cutoffs=[0, 0, 0, 1])
    yield row("order 9, --cutoffs 0,0,0,1", bench.model(9, rare))


def mixing(bench):
    """With a 4-gram of news. Each model is measured on the words that it knows."""
    yield ["model", "weights", "n-grams", "perplexity", "seconds"]
    parts = [bench.model(3), bench.model(4, text=bench.text("train", "ap"))]
    files = [bench.saved(model, f"part{index}.blm") for index, model in enumerate(parts)]
    fsts = [bench.as_fst(model, f"part{index}.fst") for index, model in enumerate(parts)]
    blm, fst = bench.work / "mixed.blm", bench.work / "mixed.fst"
    ours = run(*BURSTLM, "mix", *files, "-o", blm, "--dev", bench.text("dev"))
    mixture = burstlm.load(blm)
    alpha, beta = mixture.info()["weights"]
    options = ["--method=model_merge", "--normalize", f"--alpha={alpha}", f"--beta={beta}"]
    theirs = run("ngrammerge", *options, *fsts, fst)
    for name, model, timed in ("mix", mixture, ours), ("ngrammerge", bench.from_fst(fst), theirs):
        weights = f"{alpha:.3f}, {beta:.3f}"
        yield [name, weights, size(model), bench.perplexity(model), f"{timed.seconds:.2f}"]


def compact(bench):
    import kenlm

    yield ["5-grams", "full", "compact", "KenLM's trie"]
    model = bench.model(5)
    arpa, full = bench.saved(model, "full.arpa"), bench.saved(model, "full.blm")
    del model
    small, trie = bench.work / "compact.blm", bench.work / "kenlm.trie"
    options = ["-q", 8, "-b", 8, "-a", 22, "-S", "4G", "-T", bench.work]
    making = [
        run(*BURSTLM, "compact", full, "-o", small),
        run("build_binary", *options, "trie", arpa, trie),
    ]
    arpa.unlink()
    yield ["MB", *(f"{path.stat().st_size / 1e6:.1f}" for path in (full, small, trie))]
    yield ["making, s", "", *(f"{each.seconds:.1f}" for each in making)]
    lines = bench.test.read_text(encoding="utf-8").split("\n")[:-1]
    tokens = sum(len(line.split()) + 1 for line in lines)
    ours, theirs = [burstlm.load(full), burstlm.load(small)], kenlm.Model(str(trie))

    def by_sentence(model):
        return sum(map(model.score, lines))

    def by_word(model):
        return sum(term[0] for line in lines for term in model.full_scores(line))

    def query():
        with bench.test.open("rb") as text:
            command = ["query", "-v", "sentence", trie]
            subprocess.run(command, stdin=text, capture_output=True, check=True)

    yield ["perplexity", *(f"{10 ** (-by_sentence(m) / tokens):.2f}" for m in [*ours, theirs])]
    jobs = {
        "score": [partial(by_sentence, model) for model in [*ours, theirs]],
        "score_many": [partial(model.score_many, lines) for model in ours],
        "full_scores": [partial(by_word, model) for model in [*map(compat.Model, ours), theirs]],
    }
    for name, rivals in jobs.items():
        times = [f"{seconds / tokens * 1e9:.0f}" for seconds in best_time(rivals, 3)]
        yield [f"{name}, ns a token", *times, ""][:4]
    commands = [partial(run, *BURSTLM, "score", path, bench.test) for path in (full, small)]
    yield ["the command, s", *(f"{seconds:.2f}" for seconds in best_time([*commands, query], 3))]


def main():
    parts = {each.__name__: each for each in (smoothers, pruning, variable_length, mixing, compact)}
    parser = arguments(__doc__)
    parser.add_argument("--corpus", default="wikitext2")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    with workspace() as work:
        bench = Bench(given.data, given.corpus, work)
        for name in given.only:
            header, *rows = parts[name](bench)
            print_table(header, rows)
            print(flush=True)


if __name__ == "__main__":
    main()
