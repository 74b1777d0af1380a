"""Imports run one way: a part of the package may use only the parts listed before it."""

import ast
from pathlib import Path

import pytest

import burstlm

LAYERS = """
base text ngram retrieval burstiness adapt storage tally model trainer training toolkit filtering
decode predict tasks evaluate classic report compat server cli __main__
""".split()  # noqa: SIM905

ROOT = Path(burstlm.__file__).parent
SOURCES = [path.relative_to(ROOT) for path in ROOT.rglob("*.py") if path != ROOT / "__init__.py"]


def imported_parts(source):
    for node in ast.walk(ast.parse((ROOT / source).read_text(encoding="utf-8"))):
        names = [alias.name for alias in getattr(node, "names", []) if isinstance(alias, ast.alias)]
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "the kernel cache follows absolute imports only"
            names = [f"{node.module}.{name}" for name in names]
        for package, _, rest in (name.partition(".") for name in names):
            if package == "burstlm" and rest not in ("", "__version__"):
                yield rest.partition(".")[0]


@pytest.mark.parametrize("source", SOURCES, ids=str)
def test_imports_run_one_way(source):
    own = source.parts[0].removesuffix(".py")
    assert own in LAYERS, "give a new part its place in LAYERS"
    assert set(imported_parts(source)) <= set(LAYERS[: LAYERS.index(own) + 1])
