"""The guides work as written, and the manual's links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from stories import stories

import burstlm
from burstlm.cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "benchmarks/README.md"])

FRENCH = """Je voudrais un café, s'il vous plaît. Je voudrais dormir.
Cet été, nous allons à Paris. Peux-tu appeler le médecin ? Je voudrais appeler ma sœur."""


def follow(guide, files, cli, tmp_path, monkeypatch):
    """Run a guide's blocks in order, in a folder of these files. Returns what each one printed."""
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    page = (ROOT / "docs/guides" / guide).read_text(encoding="utf-8")
    printed = {}
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.M | re.S):
        if language == "python":
            exec(block, {})
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "mkdir":
                Path(*arguments).mkdir()
                continue
            assert program == "burstlm"
            outcome = cli(*arguments)
            assert outcome.status == 0, (arguments, outcome.err)
            printed[arguments[0]] = printed.get(arguments[0], "") + outcome.out
    return printed


def test_the_guide_to_a_predictor(cli, tmp_path, monkeypatch):
    files = {"textes/a.txt": FRENCH, "essai.txt": FRENCH, "lettres/b.txt": "Bonjour à Zoé."}
    printed = follow("predictor.md", files, cli, tmp_path, monkeypatch)
    assert "dormir" in printed["predict"]
    assert "Zoé" in printed["profile"]
    assert "maëlys".encode() not in Path("personne.db").read_bytes().lower()


def test_the_guide_to_a_speech_model(cli, tmp_path, monkeypatch):
    texts = {
        "general.txt": stories(0, 60),
        "domain.txt": stories(1, 20, topics=1),
        "dev.txt": stories(2, 5, topics=1),
        "test.txt": stories(3, 5, topics=1),
    }
    files = {name: "\n\n".join(documents) for name, documents in texts.items()}
    follow("speech-model.md", files, cli, tmp_path, monkeypatch)
    exported, general = burstlm.load("domain.arpa.gz"), burstlm.load("general.blm")
    assert exported.order == 4
    assert exported.evaluate("test.txt").perplexity < general.evaluate("test.txt").perplexity


def test_the_guide_to_bursty_words(cli, tmp_path, monkeypatch):
    files = {f"articles/{number}.txt": text for number, text in enumerate(stories(0, 80))}
    printed = follow("bursty-words.md", files, cli, tmp_path, monkeypatch)
    assert not printed["adaptation"].splitlines()[1].startswith("w"), "a common word came first"
    assert Path("words.csv").exists()
    assert Path("report.html").exists()


def test_the_readme_shows_real_suggestions(cli):
    page = (ROOT / "README.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\$ burstlm (.*)\n([^$`]*)", page, re.M)
    assert examples
    for command, shown in examples:
        printed = cli(*shlex.split(command)).out
        assert printed.split()[::3] == shown.split()[::3]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_commands_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    known = {"profile", *(name for group in COMMANDS.values() for name in group)}
    in_blocks = "".join(re.findall(r"^```(?:sh|console)\n(.*?)^```", text, re.M | re.S))
    named = re.findall(r"^(?:\$ )?burstlm ([a-z-]+)", in_blocks, re.M)
    assert {*named, *re.findall(r"`burstlm ([a-z][a-z-]+)", text)} <= known
