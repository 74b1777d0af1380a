"""Ways in which typing hides the words that were meant: shared keys, and misspellings."""
