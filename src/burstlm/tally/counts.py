"""The counts that users hold."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Protocol

import numpy as np

from burstlm.base import container, memory, threads
from burstlm.base.arrays import Array
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike, require_writable
from burstlm.base.messages import notify, progress
from burstlm.ngram.branches import Growth
from burstlm.ngram.merging import Tree, TreeLevel, merged, total_of, tree_of
from burstlm.ngram.trie import MAX_ORDER
from burstlm.storage import COUNTS_KIND, checked_vocabulary
from burstlm.tally.listing import list_size, lists_of_tree, tree_of_list
from burstlm.tally.srilm import read_srilm, write_srilm
from burstlm.text.decoding import name_of, open_bytes, utf8
from burstlm.text.markers import BEGIN, END
from burstlm.text.numbering import joint_vocabulary
from burstlm.text.tokenizer import Tokenizer
from burstlm.text.vocabulary import Vocabulary

_COUNTS_NAME = re.compile(r"\.(blc|counts?(\.(gz|bz2|xz|zst))?)$", re.IGNORECASE)


class Addable(Protocol):
    """What decides whether counts can be added."""

    @property
    def order(self) -> int: ...

    @property
    def tokenizer(self) -> Tokenizer | None: ...


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """How often each n-gram occurs. `count` and `load_counts` make them, and `+` adds."""

    words: Vocabulary
    tree: Tree
    tokenizer: Tokenizer | None
    documents: int | None
    """This and the tokenizer are None where SRILM's form has lost them."""

    def __repr__(self) -> str:
        return f"<burstlm.Counts of order {self.order} with {sum(self.sizes):,} n-grams>"

    def __add__(self, other: "Counts") -> "Counts":
        with memory.limit_of(*self.tree.occurrences, *other.tree.occurrences):
            return sum_of([self, other])

    def __getitem__(self, ngram: str) -> int:
        """The count of some tokens, given with spaces between them."""
        ids = [self.words.find(word.decode()) for word in utf8(ngram).split()]
        if not 1 <= len(ids) <= self.order:
            raise BurstlmError(f"{ngram!r} has {len(ids)} tokens. Give 1 to {self.order}.")
        node = END if ids == [BEGIN] else ids[0]  # Only a sentence's end is counted.
        if node is None or None in ids:
            return 0
        for parents, level, word in zip(
            self.tree.levels, self.tree.levels[1:], ids[1:], strict=False
        ):
            first, past = parents.child_starts(node, node + 1).tolist()
            node = first + int(level.words[first:past].searchsorted(word or 0))
            if node == past or level.words[node] != word:
                return 0
        return int(self.tree.occurrences[len(ids) - 1][node])

    @property
    def order(self) -> int:
        return len(self.tree.levels)

    @property
    def sizes(self) -> list[int]:
        return list(map(len, self.tree.levels))

    @property
    def tokens(self) -> int:
        """Words and sentence ends."""
        return int(total_of(self.tree.occurrences[0]))

    def info(self) -> dict[str, Any]:
        return {
            "order": self.order,
            "ngrams": self.sizes,
            "tokens": self.tokens,
            **self._settings(),
        }

    def save(self, path: PathLike) -> None:
        """A name that ends in `.blc` gets the binary form, and any other SRILM's text."""
        with memory.limit_of(*self.tree.occurrences):
            if not is_binary_output(path):
                write_srilm(path, self.words, self.tree)
                if self.tokenizer not in (None, Tokenizer("whitespace")):
                    notify(f"{path} does not record a tokenizer. Give the same --tokens to use it.")
                return
            sections = {"vocabulary": self.words.text}
            pairs = zip(self.tree.levels, self.tree.occurrences, strict=True)
            for length, (level, occurrences) in enumerate(pairs, 1):
                arrays = {**vars(level), "occurrences": occurrences}
                sections |= container.with_prefix(str(length), arrays)
            with progress("Saving"):
                container.write_container(path, {"kind": COUNTS_KIND, **self._settings()}, sections)

    def _settings(self) -> dict[str, Any]:
        return {"tokenizer": self.tokenizer and asdict(self.tokenizer), "documents": self.documents}


def is_counts_name(path: PathLike) -> bool:
    return bool(_COUNTS_NAME.search(str(path)))


def is_binary_output(path: PathLike) -> bool:
    """Which form a path asks for. Refuses one that could not be written."""
    require_writable(path)
    if re.search(r"\.(blm|arpa)(\.\w+)?$|\.blc\.\w+$", str(path), re.IGNORECASE):
        raise BurstlmError(f"{path}: end the name of counts in .blc, .counts or .counts.gz.")
    return str(path).lower().endswith(".blc")


def load_counts(path: PathLike, encoding: str | None = None, copy: bool = False) -> Counts:
    """Open a `.blc` file, or counts in SRILM's text form, compressed or not.

    A `.blc` file is mapped, and so must stay in place, unless a `copy` is asked for.
    """
    with memory.memory_limit():
        if not str(path).lower().endswith(".blc"):
            return Counts(*read_srilm(path, encoding), None, None)
        with open_bytes(path):  # For its message about a missing file.
            content = container.read_container(path, copy)
        if content.settings.get("kind") != COUNTS_KIND:
            raise BurstlmError(f"{name_of(path)} is a model, where counts were expected.")
        try:
            return _checked(content.settings, content.sections)
        except KeyError as error:
            raise container.damaged(path, f"it lacks {error}") from error
        except (ValueError, TypeError) as error:
            raise container.damaged(path, str(error).rstrip(".")) from error


def sum_of(parts: Sequence[Counts], order: int | None = None) -> Counts:
    if len(parts) == 1 and order in (None, parts[0].order):
        return parts[0]
    words, growth = summed(parts, order)
    return Counts(words, tree_of(growth), common_tokenizer(parts), documents_in(parts))


def summed(parts: Sequence[Counts], order: int | None) -> tuple[Vocabulary, Growth]:
    order = common_order(parts, order)
    words = joint_vocabulary([part.words for part in parts])
    trees = (
        Tree(
            [*part.tree.levels[: order - 1], _as_top(part.tree.levels[order - 1])],
            part.tree.occurrences[:order],
            part.words.ids_in(words),
        )
        for part in parts
    )
    return words, merged(trees, len(words))


def in_vocabulary(counts: Counts, words: Vocabulary) -> Growth:
    """As if the words that a vocabulary lacks had been <unk> in the text."""
    ids = counts.words.ids_in(words)
    if (np.diff(ids) > 0).all():
        return merged([counts.tree._replace(new_ids=ids)], len(words))
    trees = threads.stream(
        lambda part: tree_of_list(part._replace(words=ids[part.words]), len(words), counts.order),
        # Several lists wait their turn.
        lists_of_tree(counts.tree, np.arange(len(ids)), list_size() // 2 + 1),
    )
    return merged(trees, len(words))


def common_order(parts: Sequence[Addable], asked: int | None) -> int:
    lowest = min(part.order for part in parts)
    if asked is None and any(part.order != lowest for part in parts):
        notify(f"The counts have different orders. Using the lowest, {lowest}.")
    if asked is not None and asked > lowest:
        raise BurstlmError(
            f"The order is {asked}, but some counts go up to {lowest} only. "
            f"Give --order {lowest}, or count that text again."
        )
    return asked or lowest


def common_tokenizer(parts: Sequence[Addable], asked: Tokenizer | None = None) -> Tokenizer | None:
    known = list(dict.fromkeys(filter(None, [asked, *(part.tokenizer for part in parts)])))
    if len(known) > 1:
        raise BurstlmError(
            f"Counts made with {known[1]} cannot be used with {known[0]}. "
            "Count all the text with one tokenizer."
        )
    return known[0] if known else None


def documents_in(parts: Sequence[Counts]) -> int | None:
    known = [part.documents for part in parts if part.documents is not None]
    return sum(known) if len(known) == len(parts) else None


def _as_top(level: Any) -> TreeLevel:
    return replace(level, starts=np.zeros(0, np.int32))


def _checked(settings: dict[str, Any], sections: dict[str, Array]) -> Counts:
    order = sum(name.endswith("/words") for name in sections)
    if not 1 <= order <= MAX_ORDER:
        raise ValueError(f"it has {order} orders")
    lengths = range(1, order + 1)
    levels = [TreeLevel(sections[f"{n}/words"], sections[f"{n}/starts"]) for n in lengths]
    occurrences = [sections[f"{n}/occurrences"] for n in lengths]
    words = checked_vocabulary(sections["vocabulary"], len(levels[0]))
    for index, (level, counts) in enumerate(zip(levels, occurrences, strict=True)):
        children = len(levels[index + 1]) if index + 1 < order else None
        if not _is_sound(level, counts, len(words), children):
            raise ValueError(f"its {index + 1}-grams point outside it")
    tokenizer, documents = settings["tokenizer"], settings["documents"]
    tokenizer = None if tokenizer is None else Tokenizer(**tokenizer)
    documents = None if documents is None else int(documents)
    return Counts(words, Tree(levels, occurrences), tokenizer, documents)


def _is_sound(level: TreeLevel, counts: Array, vocabulary_size: int, children: int | None) -> bool:
    """Whether kernels can read a level safely."""
    words, starts = level.words, level.starts
    shapes = [(len(words),), (0 if children is None else len(words) + 1,), (len(words),)]
    if [each.shape for each in (words, starts, counts)] != shapes or words.dtype != np.int32:
        return False
    if any(each.dtype not in (np.int32, np.int64) for each in (starts, counts)):
        return False

    def in_bounds(start: int, stop: int) -> bool:
        own, ends = words[start:stop], starts[start : stop + 1]
        known = own.min() >= 0 and own.max() < vocabulary_size
        return bool(known and counts[start:stop].min() >= 0 and (ends[:-1] <= ends[1:]).all())

    spans_all = children is None or (starts[0], starts[-1]) == (0, children)
    return spans_all and all(threads.run(in_bounds, threads.even_ranges(len(words))))
