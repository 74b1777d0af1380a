"""SCOWL's word lists. A lower level holds commoner words."""

import re
from pathlib import Path

_LIST_NAME = re.compile(r"(english|american|british|variant_1|british_variant_1)-[a-z-]+\.(\d+)")


def read_levels(folder: Path) -> dict[str, int]:
    """Each spelling's level, commonest first."""
    lists = sorted(
        (int(match[2]), path)
        for path in folder.iterdir()
        if (match := _LIST_NAME.fullmatch(path.name))
    )
    if not lists:
        raise SystemExit(f"{folder} has no SCOWL lists, such as english-words.10.")
    levels: dict[str, int] = {}
    for level, path in lists:
        for spelling in path.read_text(encoding="utf-8").split():
            levels.setdefault(spelling, level)
    return levels
