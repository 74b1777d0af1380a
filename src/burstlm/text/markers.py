"""The three symbols that every vocabulary starts with."""

BEGIN = 0  # Only ever a context: never counted as a token, and never predicted.
END = 1
UNKNOWN = 2
FIRST_WORD = 3

MARKERS = ("<s>", "</s>", "<unk>")
