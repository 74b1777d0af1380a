"""Many typists on one server: errors, text that crosses between them, delay and memory.

Each has a made-up name in their document and another in their profile. Every few keys they ask for
words that start as all those names do, and must be offered both of their own and nobody else's.
Needs psutil.
"""

import random
import sys
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from string import ascii_lowercase

import numpy as np
import psutil
from common import arguments, plain_copy, workspace
from serving import Http, port_of, started

_STEM = "Qzorva"


def write(port: int, seed: int, messages: list[str], pace: float, end: float) -> tuple:
    """Asks what the page asks. Returns the counts, and the delay of each `suggest`."""
    rng, server, client = random.Random(seed), Http(port), str(uuid.uuid4())
    counts, delays = Counter(errors=0, crossings=0, own_names_missed=0), []
    names = [_STEM + "".join(rng.choices(ascii_lowercase, k=4)) for _ in range(2)]

    def ask(name: str, **fields: object) -> dict:
        counts["requests"] += 1
        return server.ask(name, client=client, **fields)

    def press(text: str) -> None:
        start = time.perf_counter()
        words = [each["word"] for each in ask("suggest", text=text)["suggestions"]]
        delays.append(1000 * (time.perf_counter() - start))
        ask("phrases", text=text)
        ask("characters", text=text)
        ask("explain", text=text, words=words)
        if rng.random() < 0.1:
            words += [each["word"] for each in ask("words", prefix=_STEM)["words"]]
            offered = ask("suggest", text=f"{text} {_STEM}", k=40)["suggestions"]
            words += [each["word"] for each in offered]
            counts["checks"] += 1
            counts["own_names_missed"] += not set(names) <= {each["word"] for each in offered}
        counts["crossings"] += any(word.startswith(_STEM) and word not in names for word in words)

    ask("learn", text=f"I know {names[0]}.")
    text = f"I met {names[1]}.\n"
    while time.monotonic() < end:
        message = rng.choice(messages)
        try:
            for key in message + "\n":
                time.sleep(rng.uniform(0, 2 / pace))
                if time.monotonic() < end:
                    press(text := text + key)
            ask("correct", text=message)
            ask("learn", text=message)
        except OSError as error:
            print(error, file=sys.stderr)
            counts["errors"] += 1
            server = Http(port)
    return counts, delays


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--typists", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--pace", type=float, default=3, help="keys a second, for each typist")
    options = parser.parse_args()
    with workspace() as work:
        source = plain_copy(options.data, "aac/train.raw.txt", work)
        messages = source.read_text("utf-8").splitlines()
    with started("--port", 0) as server, ThreadPoolExecutor(options.typists) as pool:
        port, process = port_of(server), psutil.Process(server.pid)
        settings = messages, options.pace, time.monotonic() + options.seconds
        megabytes = [process.memory_info().rss >> 20]
        jobs = [pool.submit(write, port, seed, *settings) for seed in range(options.typists)]
        for _ in range(10):
            time.sleep(options.seconds / 10)
            megabytes.append(process.memory_info().rss >> 20)
        counts, delays = Counter(), []
        for job in jobs:
            counts.update(job.result()[0])
            delays += job.result()[1]
    median, tail = np.percentile(delays, [50, 99])
    print(f"{len(delays):,} keys;", ", ".join(f"{n:,} {name}" for name, n in counts.items()))
    print(f"suggest: median {median:.1f} ms, 99th percentile {tail:.1f} ms")
    print("Server's memory in MB, at the start and after each tenth:", *megabytes)
    sys.exit(counts["errors"] + counts["crossings"] + counts["own_names_missed"] > 0)


if __name__ == "__main__":
    main()
