"""Church's results, measured again on Associated Press stories of 1988 and 1990."""

import numpy as np
from common import arguments

import burstlm
from burstlm.cli.study_options import show
from burstlm.text.sources import read_lines

WORDS = ["hostages", "Noriega", "Kennedy", "Moscow", "Monday", "John", "except", "said", "and"]
STORIES_JOINED = 8
NEAR_ENOUGH = 30


def section(title, table, *columns):
    print(f"\n{title}")
    show(table, columns)


def shifts(path):
    """Join stories into long documents, and see whether the joins are found."""
    stories = [story for batch in read_lines(path) for story in batch]
    groups = [stories[i : i + STORIES_JOINED] for i in range(0, len(stories), STORIES_JOINED)]
    tokenizer = burstlm.Tokenizer()
    joins = {
        f"document {number}": 1
        + np.cumsum([sum(map(len, tokenizer.sentences(story))) for story in group[:-1]])
        for number, group in enumerate(groups, 1)
    }
    table = burstlm.Study(["\n\n".join(group) for group in groups]).topic_shifts()
    right = np.array(
        [(abs(joins[row["document"]] - row["word"]) <= NEAR_ENOUGH).any() for row in table.rows()]
    )
    found = right[table["shift"]]
    print(
        f"\nTopic shifts: precision {found.mean():.2f} (a sentence at random: {right.mean():.2f}), "
        f"recall {found.sum() / sum(map(len, joins.values())):.2f}"
    )


def main() -> None:
    folder = arguments(__doc__).parse_args().data / "ap"
    earlier, later = (min(folder.glob(f"{year}.jsonl*")) for year in (1988, 1990))
    both = burstlm.Study([earlier, later])
    rates = ["prior", "positive", "positive_low", "positive_high", "negative"]
    second = ["positive2", "poisson2", "negative_binomial2"]
    section("Methods 1 and 2", both.words(WORDS), "word", *"abcd", *rates, *second)
    section("Asymmetry", both.words(["said", "Tokyo", "spokesman"]), "word", *"bc", "asymmetry_p")
    groups = both.groups(["cities", "weekdays", "months", "first-names", "function-words"])
    section("Groups", groups.take(groups["word"] == "(all)"))
    section("Variants", both.variants(["hostage", "hostages"]))
    bins = burstlm.Study(earlier, later).bins()
    section("Bins from 1988, tables from 1990", bins.take(bins["df1"] == 5))

    study = burstlm.Study(later, earlier)
    neighbours = study.neighbours()
    section("Neighbourhoods", neighbours.by_word(["Kennedy", "except", "peace", "piece"]))
    section("Retrieval methods", neighbours.by_method())
    section("The best k", neighbours.by_history())
    section("Strata", neighbours.by_holders())
    experiment = study.experiment()
    print("\nThe experiment", *(f"{k}: {v:g}" for k, v in experiment.summary.items()), sep="\n")
    over_prior = experiment.documents["score_over_prior"]
    print(
        f"Over the prior: {np.mean(over_prior >= 1):.1%} win, {np.mean(over_prior <= -1):.1%} lose"
    )
    section("Winners", experiment.winners(), "document", "types", "score", "opening")
    section("Losers", experiment.losers(), "document", "types", "score", "opening")
    shifts(later)


if __name__ == "__main__":
    main()
