"""Train on the help topics that come with Python, and show what the model suggests."""

import time
from pydoc_data.topics import topics

import burstlm

documents = sorted(set(topics.values()))
training, held_out = documents[:-8], documents[-8:]

start = time.perf_counter()
model = burstlm.train(training, order=4)
print(f"Trained on {len(training)} help topics in {time.perf_counter() - start:.1f} s: {model}")
print(f"Perplexity on {len(held_out)} others: {model.evaluate(held_out).perplexity:.1f}\n")

for text in ["If the ", "an exception is ", "The return val", "a class de"]:
    suggestions = ", ".join(
        f"{word} {probability:.0%}" for word, probability in model.predict(text)
    )
    print(f"{text + '|':>20}  {suggestions}")
