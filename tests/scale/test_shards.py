import json

import numpy as np
import pytest
from stories import stories

import burstlm
from burstlm.base import urls
from burstlm.text import shards
from burstlm.text.corpus import read_corpus

DOCUMENTS = stories(0, 60)
WRAPPED = (
    "It was a long line of prose, which ran on and on and\nwas wrapped as it went. So it was.\n"
)
FILES = {
    "paragraphs.txt": "\n\n".join(DOCUMENTS),
    "windows.txt": "\ufeff" + "\n\n".join(DOCUMENTS).replace("\n", "\r\n"),
    "lines.txt": "\n".join(DOCUMENTS),
    "code.txt": 'It is\n{"a": 1, "b": "some more words, so that a cut falls here"}\n{"a": 2}\n'
    * 99,
    "prose.txt": "\n".join([WRAPPED * 2] * 100),
    "records.jsonl": "".join(json.dumps({"text": text}) + "\n" for text in DOCUMENTS),
    "laid-out.json": "\n".join(json.dumps({"text": text}, indent=1) for text in DOCUMENTS),
}


@pytest.mark.parametrize("documents", [None, "file", "paragraph", "line"])
@pytest.mark.parametrize("kind", ["whitespace", "text"])
@pytest.mark.parametrize("name", FILES)
def test_shards_hold_the_same_tokens_and_documents(monkeypatch, tmp_path, name, kind, documents):
    monkeypatch.setattr(shards, "_LEAST_BYTES", 1)
    path, how = tmp_path / name, (burstlm.Tokenizer(kind), burstlm.Reading(documents))
    path.write_bytes(FILES[name].encode())
    whole = read_corpus(path, *how)
    for whole_documents in True, False:
        cut = shards.shards_of(path, *how, 7, whole_documents)
        texts = [read_corpus(shard, *how, whole.vocabulary) for shard in cut]
        continued = sum(getattr(part, "continues", False) for shard in cut for part in shard)
        assert np.array_equal(np.concatenate([text.tokens for text in texts]), whole.tokens)
        assert sum(text.document_count for text in texts) - continued == whole.document_count
        assert not (continued and whole_documents)
    uncut = name == "laid-out.json" or (name in ("lines.txt", "code.txt") and kind == "text")
    assert len(cut) == 1 if uncut else len(cut) > 4


def test_a_model_is_refused_and_not_cut(monkeypatch, tmp_path):
    monkeypatch.setattr(shards, "_LEAST_BYTES", 1)
    burstlm.train_to_file(tmp_path / "m.arpa", DOCUMENTS, 2, tokens="whitespace")
    with pytest.raises(burstlm.BurstlmError, match="is an ARPA model"):
        shards.shards_of(
            tmp_path / "m.arpa", burstlm.Tokenizer("whitespace"), burstlm.Reading(), 7, False
        )


def test_a_drivers_own_error_is_explained(monkeypatch):
    memory = pytest.importorskip("fsspec").filesystem("memory")
    pytest.importorskip("upath")

    def exists(*arguments, **settings):
        raise RuntimeError("Unable to locate credentials")

    monkeypatch.setattr(urls, "_reached", set())
    monkeypatch.setattr(type(memory), "exists", exists)
    with pytest.raises(burstlm.BurstlmError, match="cannot be reached: Unable to locate"):
        burstlm.count("memory://data")


def test_everything_can_be_read_and_written_by_url(cli, tmp_path):
    memory = pytest.importorskip("fsspec").filesystem("memory")
    pytest.importorskip("upath")
    root = f"memory://{tmp_path.name}"
    memory.pipe(f"{root}/data/deep/a.jsonl", FILES["records.jsonl"].encode())
    (tmp_path / "a.jsonl").write_text(FILES["records.jsonl"])
    expected = burstlm.train(tmp_path / "a.jsonl", 3, static=True)
    assert cli("count", f"{root}/data", "-o", f"{root}/a.blc", "--order", 3).status == 0
    assert cli("train", f"{root}/a.blc", "-o", f"{root}/m.blm", "--static").status == 0
    assert burstlm.load(f"{root}/m.blm").checksum == expected.checksum
    assert (
        burstlm.train([burstlm.Url(f"{root}/data")], 3, static=True).checksum == expected.checksum
    )

    assert cli("filter", f"{root}/m.blm", f"{root}/data", "-o", f"{root}/kept").status == 0
    burstlm.filter_documents(expected, tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    assert memory.cat(f"{root}/kept/deep/a.jsonl") == (tmp_path / "b.jsonl").read_bytes()
    assert cli("adaptation", f"{root}/data", "-o", f"{root}/table.csv").status == 0
    assert memory.size(f"{root}/table.csv")

    assert (
        "within the input"
        in cli("filter", f"{root}/m.blm", f"{root}/data", "-o", f"{root}/data/in").err
    )
    assert "no such file" in cli("train", f"{root}/none.txt", "-o", f"{root}/m.blm").err
    assert "cannot be reached" in cli("train", "nothing://here/a.txt", "-o", f"{root}/m.blm").err
