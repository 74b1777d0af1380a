"""What a model consists of, and its two file formats."""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from burstlm.base import container, memory
from burstlm.base.arrays import Array
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike, require_writable
from burstlm.base.messages import notify, progress
from burstlm.base.urls import as_path, is_url, location
from burstlm.ngram.compact.levels import PackedLevel
from burstlm.ngram.trie import Level, Trie
from burstlm.text.decoding import STANDARD_INPUT
from burstlm.text.markers import FIRST_WORD
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from burstlm.adapt.adapter import Adapter

_ARPA_NAME = re.compile(r"\.arpa(\.(gz|bz2|xz|zst))?$")
FOLDER_MODEL = "model.blm"
"""A language's folder stands for this file in it."""
COUNTS_KIND = "counts"
"""In the settings of a container that is not a model."""
_ARPA_TOKENIZER = Tokenizer("whitespace")


@dataclass(frozen=True)
class Parts:
    vocabulary: Vocabulary
    trie: Trie
    tokenizer: Tokenizer
    settings: dict[str, Any]
    """How the model was made, as JSON values."""
    adapter: "Adapter | None" = None

    def sections(self) -> dict[str, Array]:
        ngrams = container.with_prefix("ngrams", self.trie.sections())
        adaptive = container.with_prefix("adapt", self.adapter.sections() if self.adapter else {})
        return {"vocabulary": self.vocabulary.text, **ngrams, **adaptive}

    def description(self) -> dict[str, Any]:
        return {"tokenizer": asdict(self.tokenizer), "training": self.settings}

    def checksum(self) -> str:
        with memory.limit_of(*self.trie.sections().values()):
            return container.content_checksum(self.description(), self.sections())


class Stored(NamedTuple):
    """The file that a model is mapped from."""

    path: PathLike
    checksum: str


def is_arpa_output(path: PathLike) -> bool:
    """Which format a path asks for. Refuses one that could not be written."""
    require_writable(path)
    name = Path(path).name.lower()
    if not name.endswith(".blm") and not _ARPA_NAME.search(name):
        raise BurstlmError(
            f"{path}: the extension decides a model's format. End it in .blm, .arpa or .arpa.gz."
        )
    return not name.endswith(".blm")


def write_parts(path: PathLike, parts: Parts) -> str | None:
    """Returns the checksum of a `.blm` file."""
    with memory.limit_of(*parts.trie.sections().values()):
        if not is_arpa_output(path):
            with progress("Saving"):
                return container.write_container(path, parts.description(), parts.sections())
        from burstlm.ngram.arpa.writing import write_arpa

        write_arpa(path, parts.vocabulary, parts.trie)
    if parts.adapter:
        notify(f"ARPA holds the plain n-gram alone: {path} does not adapt.")
    if parts.tokenizer != _ARPA_TOKENIZER:
        options = f"--tokens {parts.tokenizer.kind}" + " --lowercase" * parts.tokenizer.lowercase
        options += " --no-punctuation" * (not parts.tokenizer.punctuation)
        notify(f"ARPA does not record a tokenizer. To read raw text with {path}, give {options}.")
    return None


def read_parts(path: PathLike) -> tuple[Parts, Stored | None]:
    file = as_path(path)
    if file.is_dir():
        if not (file / FOLDER_MODEL).is_file():
            raise BurstlmError(
                f"{path} is a folder with no {FOLDER_MODEL} in it. Give a model file."
            )
        return read_model_file(location(file / FOLDER_MODEL))
    if str(path) != STANDARD_INPUT and not file.exists():
        raise BurstlmError(f"{path}: there is no such model file. Check the path.")
    if file.is_file() and (file.suffix == ".blm" or container.is_container(path)):
        return read_model_file(path)
    from burstlm.ngram.arpa.reading import read_arpa

    with memory.memory_limit():
        return Parts(*read_arpa(path), _ARPA_TOKENIZER, {"source": "arpa"}), None


def reopen_parts(stored: Stored) -> Parts:
    parts, now = read_parts(stored.path)
    if now != stored:
        raise BurstlmError(f"{stored.path} has changed since it was loaded. Load it again.")
    return parts


def read_model_file(path: PathLike, copy: bool = False) -> tuple[Parts, Stored]:
    content = container.read_container(path, copy)
    if content.settings.get("kind") == COUNTS_KIND:
        raise BurstlmError(f"{path} holds counts. To make a model of them, use train.")
    try:
        trie = _checked_trie(container.sections_under("ngrams", content.sections))
        vocabulary = checked_vocabulary(content.sections["vocabulary"], trie.sizes[0])
        tokenizer = Tokenizer(**content.settings["tokenizer"])
        adapter = _checked_adapter(container.sections_under("adapt", content.sections), trie)
        parts = Parts(vocabulary, trie, tokenizer, dict(content.settings["training"]), adapter)
    except KeyError as error:
        raise container.damaged(path, f"it lacks {error}") from error
    except (ValueError, TypeError) as error:
        raise container.damaged(path, str(error).rstrip(".")) from error
    return parts, Stored(location(path) if is_url(path) else Path(path).resolve(), content.checksum)


def _checked_adapter(sections: dict[str, Array], trie: Trie) -> "Adapter | None":
    if not sections:
        return None
    from burstlm.adapt.adapter import Adapter
    from burstlm.adapt.checks import check_adapter

    for name, array in sections.items():
        if array.dtype.kind == "f" and np.isnan(array.max(initial=0)):
            raise ValueError(f"its section adapt/{name} has a NaN weight")
    adapter = Adapter.from_sections(sections)
    check_adapter(adapter, trie.sizes[0])
    return adapter


def _checked_trie(sections: dict[str, Array]) -> Trie:
    order = len({name.partition("/")[0] for name in sections})
    longer = PackedLevel if "2/layout" in sections else Level
    return Trie.checked(
        [
            (longer if length > 1 else Level)(**container.sections_under(str(length), sections))
            for length in range(1, order + 1)
        ]
    )


def checked_vocabulary(text: Array, size: int) -> Vocabulary:
    if text.dtype == np.uint8 and text.ndim == 1:
        text.tobytes().decode()
        vocabulary = Vocabulary(text)
        if len(vocabulary) == size >= FIRST_WORD and np.diff(vocabulary.starts).min() > 1:
            return vocabulary
    raise ValueError("its vocabulary does not match its n-grams")
