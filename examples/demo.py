"""Show the bundled English model's suggestions changing as a text goes on."""

import sys
from pathlib import Path

import burstlm

STORY = (
    "My sister Marisol keeps bees behind her house. Last spring the bees swarmed, and Marisol "
    "found the swarm in a pear tree. She moved the swarm into a new hive, and that hive gave more "
    "honey than any other hive. "
)
NOTES = {"document": "*", "profile": "+", "typo": "~"}


def show(predictor: burstlm.Predictor, typed: str, before: str = "", label: str = "") -> None:
    words = (each.word + NOTES.get(each.source, "") for each in predictor.suggest(before + typed))
    print(f"  {label:16}{typed + '|':>24}   {'  '.join(words)}")


with burstlm.Predictor() as predictor:
    predictor.suggest("")  # The first run compiles here, before the table starts.
    print("Five suggestions at each key press:")
    sentence = "I would like a cup of t"
    for stop in 0, 2, 3, 8, 15, 22, 23:
        show(predictor, sentence[:stop])

    print("\nWords come in bursts, so what has been written changes what is offered (*):")
    print("".join(f"  {line}.\n" for line in STORY.removesuffix(". ").split(". ")))
    for typed in "I will ask M", "Look at the s", "We need another h":
        show(predictor, typed, label="on a blank page")
        show(predictor, typed, STORY, label="after the story")

    print("\nIt allows for a slip (~), and learns what it is told to (+):")
    show(predictor, "I wnat")
    show(predictor, "Please call my p", label="before")
    predictor.learn("Please call my physio. I see my physio on Monday.")
    show(predictor, "Please call my p", label="after learning")

python = Path(sys.executable)
python = python.relative_to(Path.cwd()) if python.is_relative_to(Path.cwd()) else python
print("\nTo write with it in your browser, run this and open the address that it prints:")
print(f"  {python} -m burstlm serve")
