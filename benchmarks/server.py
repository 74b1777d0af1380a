"""The delay of each request to the bundled English: in Python, as JSON lines and over HTTP."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from common import arguments, plain_copy, workspace
from serving import Client, Http, Lines, port_of, started

import burstlm
from burstlm.predict.channels.layouts import layout_of

Fields = dict[str, Any]
_END = 65_536
_TURN = 50  # The three take turns, so that a slow spell hits them alike.


def cases(messages: list[str], long: str) -> Iterator[tuple[str, str, list[Fields]]]:
    def typed(before: str, lines: list[str]) -> list[Fields]:
        text = "\n".join(lines)
        return [{"text": before + text[:stop]} for stop in range(len(text))]

    afresh = [fields for message in messages[:100] for fields in typed("", [message])]
    yield "suggest, in a message", "suggest", afresh
    words = long.split(" ")
    for count in 10_000, 100_000:
        before = " ".join(words[:count]) + "\n"
        yield f"suggest, after {count:,} words", "suggest", typed(before, messages[:20])
    ends = [{"text": fields["text"][-_END:]} for fields in typed(before, messages[:20])]
    yield f"The same, given the last {_END:,} characters", "suggest", ends
    yield "characters", "characters", afresh[:1000]
    yield "phrases", "phrases", afresh[:1000]
    pressed = [
        {"keys": keys[:stop], "before": "".join(f"{each} " for each in message.split()[:place])}
        for message in messages[:60]
        for place, word in enumerate(message.split())
        for keys in [layout_of("phone").keys_for(word) or ""]
        for stop in range(1, len(keys) + 1)
    ]
    yield "keypad", "keypad", pressed
    sentences = [{"text": message} for message in messages[:200]]
    for name in "score", "correct", "learn":
        yield f"{name}, a message", name, sentences


def main() -> None:
    data = arguments(__doc__).parse_args().data
    with workspace() as work:
        messages = plain_copy(data, "aac/test.raw.txt", work).read_text("utf-8").splitlines()
        long = plain_copy(data, "ap/train.txt", work).read_text("utf-8")
    predictor = burstlm.Predictor()
    methods = {"characters": predictor.next_characters, "score": predictor.model.score}

    def in_python(name: str, fields: Fields) -> Callable[[], object]:
        return partial(methods.get(name) or getattr(predictor, name), *fields.values())

    def through(client: Client, name: str, fields: Fields) -> Callable[[], object]:
        return partial(client.exchange, client.encode(name, fields | {"client": "benchmark" * 2}))

    start = time.perf_counter()
    with started("--port", 0) as server:
        http = Http(port_of(server))
        http.ask("info")
        print(f"Ready in {time.perf_counter() - start:.1f} s. Median and 99th percentile, in ms:")
        with started("--stdio") as child:
            ways = [in_python, partial(through, Lines(child)), partial(through, http)]
            print("| Request | Python | JSON lines | HTTP |\n|---|---|---|---|")
            for title, name, requests in cases(messages, long):
                delays: list[list[float]] = [[] for _ in ways]
                for first in range(0, len(requests), _TURN):
                    for way, taken in zip(ways, delays, strict=True):
                        for fields in requests[first : first + _TURN]:
                            call, start = way(name, fields), time.perf_counter()
                            call()
                            taken.append(1000 * (time.perf_counter() - start))
                # The first request reads the whole document.
                figures = (np.percentile(taken[1:], [50, 99]) for taken in delays)
                cells = " | ".join(f"{median:.2f} / {tail:.2f}" for median, tail in figures)
                print(f"| {title} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
