import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import burstlm
from burstlm import BurstlmError

SEA = ["The whale swam by the ship.", "A ship met the white whale.", "The ship lost a whale."]
TEA = ["Her aunt poured more tea.", "Tea pleased her aunt.", "Her aunt wanted tea, and cake."]


def test_an_author_is_scored_by_words_and_letters_with_a_shared_vocabulary():
    examples = {"sea": ["ab ba ab", "ba c"], "tea": ["c cab", "ab c c"]}

    def logs(order, spell):
        texts = {name: list(map(spell, lines)) for name, lines in examples.items()}
        words = {word for lines in texts.values() for line in lines for word in line.split()}
        settings = {"vocabulary": sorted(words), "tokens": "whitespace", "static": True}
        models = [burstlm.train(lines, order, **settings) for lines in texts.values()]
        return np.array([model.score(spell("ab bad ba")) for model in models])

    totals = logs(2, str) + logs(5, lambda line: " ".join(line.replace(" ", "_") + "_")) / 2
    (found,) = burstlm.Authors(examples, tokens="whitespace").identify(["ab bad ba"])
    lead = (totals[0] - totals[1]) / 2 / 4
    assert found.scores == approx({"sea": lead, "tea": -lead}, abs=1e-5)
    assert found.author == next(iter(found.scores)) == "sea"


@pytest.mark.parametrize("tokens", ["whitespace", "chars"])
def test_more_text_is_no_advantage(tokens):
    draw, words = random.Random(0), [f"w{n}" for n in range(400)]

    def texts(count):
        return [" ".join(draw.choices(words, range(1, 401), k=20)) for _ in range(count)]

    authors = burstlm.Authors({"much": texts(1000), "little": texts(100)}, tokens=tokens)
    assert 50 < sum(each.author == "much" for each in authors.identify(texts(200))) < 150


@pytest.mark.parametrize("examples", [{"one": SEA}, {"one": SEA, "none": [""]}])
def test_authors_need_two_with_words(examples):
    with pytest.raises(BurstlmError):
        burstlm.Authors(examples)


def test_a_score_worked_by_hand():
    # P(a | "a a b") = (2 + 5 * 2/5) / (3 + 5). The second document has no a, and none has z.
    hits = burstlm.Search(["a a b", "b c"], 1, strength=5).find("A z")
    assert hits == [("document 1", approx(math.log10(1 / 2)), 0)]


def test_scores_are_those_of_the_formula():
    draw = random.Random(0)
    texts = [draw.choices("abcdefgh", k=draw.randint(1, 9)) for _ in range(30)]
    counts = [Counter([*words, *pairwise(words)]) for words in texts]
    everywhere, size = sum(counts, Counter()), sum(map(len, texts))
    queries = [draw.choices("abcdefghz", k=length) for length in (3, 0, 1, 2, 5, 4)]

    def likelihood(query, number):
        return sum(
            (1 if isinstance(term, str) else 0.1)
            * math.log10(
                (counts[number][term] + 7 * everywhere[term] / size) / (len(texts[number]) + 7)
            )
            for term in [*query, *pairwise(query)]
            if everywhere[term]
        )

    index = burstlm.Search(map(" ".join, texts), strength=7)
    for query, hits in zip(queries, index.find_many(map(" ".join, queries), 99), strict=True):
        sharing = [number for number, words in enumerate(texts) if set(words) & set(query)]
        scores = {hit.number: hit.score for hit in hits}
        assert scores == approx({number: likelihood(query, number) for number in sharing}, abs=1e-5)
        assert list(scores.values()) == sorted(scores.values(), reverse=True)


def test_word_order_counts_in_search_and_clustering():
    texts = ["dog bites man", "man bites dog"] * 2
    assert burstlm.Search(texts).find("man bites")[0].number == 1
    assert sorted(each.numbers for each in burstlm.cluster(texts, 2, order=2)) == [[0, 2], [1, 3]]


def test_the_commands(cli, tmp_path):
    for name, texts in ("sea", SEA), ("tea", TEA):
        (tmp_path / name).mkdir()
        for number, text in enumerate(texts):
            (tmp_path / name / f"{number}.txt").write_text(text)
    sea, tea, letter = tmp_path / "sea", tmp_path / "tea", tmp_path / "letter.txt"
    letter.write_text("Her aunt poured cake.")
    assert (
        cli("authors", letter, "-a", sea, "-a", f"Jo={tea}").out.splitlines()[1].split()[1] == "Jo"
    )
    assert cli("authors", letter, "-a", tmp_path, "--json").json["documents"][0]["author"] == "tea"
    assert "lacks a name or a path" in cli("authors", letter, "-a", sea, "-a", "Jo=").err
    (hit,) = cli("search", "White", sea, tea, "--json").json["hits"]
    assert (hit["document"], hit["opening"]) == (str(sea / "1.txt"), "a ship met the white whale")
    assert "No document" in cli("search", "zorblat", sea).err
    clusters = cli("cluster", sea, tea, "-k", 2, "--json").json["clusters"]
    by_members = {tuple(each["numbers"]): set(each["terms"]) for each in clusters}
    assert by_members == {
        (0, 1, 2): {"the", "a", "whale", "ship"},
        (3, 4, 5): {"her", "aunt", "tea"},
    }
    assert "Ask for fewer" in cli("cluster", sea).err
