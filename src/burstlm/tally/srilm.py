"""Counts as SRILM's ngram-count writes and reads them: on each line, words and then a number."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from burstlm.base import spilling, threads
from burstlm.base.arrays import Bytes, Ids, Indexes
from burstlm.base.borrowing import inline, kernel
from burstlm.base.compression import compressed_write
from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike
from burstlm.base.messages import progress
from burstlm.ngram.merging import MOST_COUNT, Tree, merged, tree_of
from burstlm.ngram.trie import MAX_ORDER
from burstlm.tally.listing import Ngrams, list_size, lists_of_tree, tree_of_list
from burstlm.text.decoding import count_lines
from burstlm.text.inputs import TextFile
from burstlm.text.markers import BEGIN, END, FIRST_WORD, MARKERS, UNKNOWN
from burstlm.text.numbering import WordTable
from burstlm.text.sources import stored_size
from burstlm.text.spaced import first_bytes, is_space, token_end, widened
from burstlm.text.vocabulary import Vocabulary

_LINES_AT_ONCE = 1 << 16
_MOST_DIGITS = len(str(MOST_COUNT))
_TAB, _SPACE, _LINE_END, _POINT, _ZERO, _NINE = b"\t \n.09"
_BEGIN_BYTES, _END_BYTES = (int.from_bytes(MARKERS[i].encode(), "little") for i in (BEGIN, END))

_SOUND, _NO_WORDS, _NOT_A_COUNT, _TOO_LARGE, _TOO_LONG, _INNER_MARKER = range(6)
_FORM = "Each line must hold some words and then their count"
_FAULTS = {
    _NO_WORDS: f"there is only one field. {_FORM}",
    _NOT_A_COUNT: f"the last field is not a whole number. {_FORM}",
    _TOO_LARGE: f"the count is above the limit of {MOST_COUNT:.3g}. Scale the counts down",
    _TOO_LONG: f"the n-gram has over {MAX_ORDER} words. {_FORM}",
    _INNER_MARKER: "<s> can only start an n-gram, and </s> only end one. Delete the line",
}


def read_srilm(path: PathLike, encoding: str | None = None) -> tuple[Vocabulary, Tree]:
    """Lines may come in any order, and those that repeat add up."""
    file, table = TextFile(path, "text"), WordTable()
    spools = [spilling.Spool(dtype) for dtype in (np.int32, np.uint8, np.int64)]
    cuts, size, order, lines = [(0, 0)], list_size(), 0, 0
    with progress("Reading counts", stored_size(path)) as advance:
        for text, spans, ngrams, fault in threads.stream(_split, file.blocks(encoding, advance)):
            if fault:
                raise BurstlmError(f"{file.name}, line {lines + fault[0] + 1}: {fault[1]}.")
            lines += count_lines(text)
            np.copyto(ngrams.words, table.ids_of(text, spans), where=ngrams.words == UNKNOWN)
            order = max(order, int(ngrams.lengths.max(initial=0)))
            for place, spool in enumerate(spools):
                spool.append(ngrams[place])
            if spools[1].size >= cuts[-1][1] + size:
                cuts.append((spools[0].size, spools[1].size))
    if not order:
        raise BurstlmError(f"{file.name} has no counts. {_FORM}.")
    cuts.append((spools[0].size, spools[1].size))
    vocabulary, new_ids = table.sorted()
    del table
    words, lengths, counts = (spool.finish() for spool in spools)

    def make_tree(bounds: tuple[tuple[int, int], tuple[int, int]]) -> Tree:
        in_words, in_lines = map(slice, *bounds)
        part = Ngrams(new_ids[words[in_words]], lengths[in_lines], counts[in_lines])
        return tree_of_list(part, len(vocabulary), order)

    tree = tree_of(merged(threads.stream(make_tree, pairwise(cuts)), len(vocabulary)))
    tree.occurrences[0][BEGIN] = 0
    if not tree.occurrences[0].any():
        raise BurstlmError(
            f"{file.name} counts no single words. Give counts of every order, joined in one file."
        )
    return vocabulary, tree


def write_srilm(path: PathLike, vocabulary: Vocabulary, tree: Tree) -> None:
    """Sorted word by word in byte order, as ngram-merge requires."""
    places = np.arange(len(vocabulary), dtype=float)
    for offset, marker in enumerate(sorted(MARKERS), -len(MARKERS)):
        place = bisect_left(vocabulary, marker, FIRST_WORD, len(vocabulary))
        places[MARKERS.index(marker)] = place + offset / 10
    ranks = np.argsort(np.argsort(places))
    spellings, sentences = vocabulary.text.tobytes(), tree.occurrences[0][END]

    def format_lines(ngrams: Ngrams) -> tuple[Bytes, int]:
        words, lengths, counts = ngrams
        size = (vocabulary.starts[1:][words] - vocabulary.starts[words]).sum()
        text = np.empty(size + len(counts) * (_MOST_DIGITS + 4), np.uint8)
        size = _format(words, lengths, counts, int(sentences), spellings, vocabulary.starts, text)
        return text[:size], len(counts)

    lists = lists_of_tree(tree, ranks, _LINES_AT_ONCE)
    total = sum(map(len, tree.levels))
    with compressed_write(path) as file, progress("Writing counts", total) as advance:
        for text, listed in threads.stream(format_lines, lists):
            file.write(text.data)
            advance(listed)


def _split(text: bytes) -> tuple[bytes, Indexes, Ngrams, tuple[int, str] | None]:
    """The words' spans, n-grams in which all but <s> and </s> are UNKNOWN, and any bad line."""
    spans, words = np.empty(len(text) + 2, np.int32), np.empty(len(text) // 2 + 1, np.int32)
    lines = len(text) // 4 + 1
    lengths, counts = np.empty(lines, np.uint8), np.empty(lines, np.int64)
    listed, used, position, fault = _split_lines(text, spans, words, lengths, counts)
    bad = None if fault == _SOUND else (count_lines(text[:position]), _FAULTS[fault])
    return text, spans[: 2 * used], Ngrams(words[:used], lengths[:listed], counts[:listed]), bad


@inline
def _marker(text: bytes, start: int, stop: int) -> int:
    spelling = first_bytes(text, start, stop)
    return BEGIN if spelling == _BEGIN_BYTES else END if spelling == _END_BYTES else UNKNOWN


@kernel
def _split_lines(
    text: bytes, spans: Indexes, words: Ids, lengths: Bytes, counts: Indexes
) -> tuple[int, int, int, int]:
    """Returns the n-grams and the words read, where it stopped, and any fault."""
    listed = used = fields = position = widened(0)
    while position < len(text):
        if not is_space(text[position]):
            stop, field = token_end(text, position), used + fields
            spans[2 * field], spans[2 * field + 1] = position, stop
            words[field] = _marker(text, position, stop)
            position, fields = stop, fields + 1
            continue
        if text[position] == _LINE_END and fields:
            length, count = fields - 1, 0
            if not 1 <= length <= MAX_ORDER:
                return listed, used, position, _TOO_LONG if length else _NO_WORDS
            start, stop = spans[2 * (used + length)], widened(spans[2 * (used + length) + 1])
            last = stop - 1
            while last > start and text[last] == _ZERO:
                last -= 1
            for digit in range(start, last if last > start and text[last] == _POINT else stop):
                if not _ZERO <= text[digit] <= _NINE:
                    return listed, used, position, _NOT_A_COUNT
                count = 10 * count + text[digit] - _ZERO
                if count > MOST_COUNT:
                    return listed, used, position, _TOO_LARGE
            for word in range(used + 1, used + length):
                if words[word] == BEGIN or words[word - 1] == END:
                    return listed, used, position, _INNER_MARKER
            if count:
                lengths[listed], counts[listed] = length, count
                listed, used = listed + 1, used + length
            fields = widened(0)
        position += 1
    return listed, used, position, _SOUND


@kernel
def _format(
    words: Ids,
    lengths: Bytes,
    counts: Indexes,
    sentences: int,
    spellings: bytes,
    starts: Indexes,
    text: Bytes,
) -> int:
    size = used = 0
    for line in range(len(counts)):
        first, used = used, used + lengths[line]
        # To SRILM, <s> occurs once in each sentence.
        count = sentences if lengths[line] == 1 and words[first] == BEGIN else counts[line]
        if count == 0:
            continue
        for word in words[first:used]:
            for position in range(starts[word], starts[word + 1]):
                text[size] = spellings[position]
                size += 1
            text[size - 1] = _SPACE
        text[size - 1] = _TAB
        digits, rest = 0, count
        while rest:
            digits, rest = digits + 1, rest // 10
        for position in range(size + digits - 1, size - 1, -1):
            text[position], count = _ZERO + count % 10, count // 10
        text[size + digits] = _LINE_END
        size += digits + 1
    return size
