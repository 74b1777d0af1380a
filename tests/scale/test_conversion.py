import random

import pytest
from reference import random_lines

import burstlm
from burstlm.base import memory
from burstlm.ngram.arpa import reading
from burstlm.ngram.subtrees import Subtrees
from burstlm.text import decoding


@pytest.fixture(scope="module")
def model():
    return burstlm.train(
        random_lines(2, lines=1500, words=200), 4, tokens="whitespace", static=True
    )


def shuffled(text, keep):
    """Each section in another order, with only some of its lines, and one of those twice."""
    generator, counts, sections = random.Random(0), "", ""
    for length, section in enumerate(text.split("\n\n")[1:-1], 1):
        heading, *lines = section.split("\n")
        lines = generator.sample(lines, int(len(lines) * (keep if length > 1 else 1)))
        lines.append("-9\t" + lines[0].partition("\t")[2])
        counts += f"ngram {length}={len(lines)}\n"
        sections += "\n".join(["", heading, *lines, ""])
    return f"\\data\\\n{counts}{sections}\n\\end\\\n"


@pytest.mark.parametrize("keep", [1, 0.7])
def test_a_budget_changes_nothing_either_way(cramped, model, monkeypatch, tmp_path, keep):
    source, plain, bounded = (tmp_path / f"{name}.arpa" for name in ("in", "plain", "bounded"))
    model.save(source)
    source.write_text(shuffled(source.read_text(), keep))
    expected = burstlm.load(source)
    expected.save(plain)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(reading, "_BLOCKS_PER_BATCH", 2)
    with cramped(window=30_000):
        loaded = burstlm.load(source)
        assert len(Subtrees(loaded.parts.trie, 3)) > 3
        loaded.save(bounded)
    assert loaded.checksum == expected.checksum
    assert bounded.read_bytes() == plain.read_bytes()


def test_a_model_file_opened_under_a_budget_counts_against_it(cramped, model, tmp_path):
    model.save(tmp_path / "m.blm")
    model.save(tmp_path / "plain.arpa")
    with cramped():
        loaded = burstlm.load(tmp_path / "m.blm")
        loaded.save(tmp_path / "bounded.arpa")
    assert memory.map_of(loaded.parts.trie.levels[1].records) is not None
    assert (tmp_path / "bounded.arpa").read_bytes() == (tmp_path / "plain.arpa").read_bytes()
