"""What the models are for: rescoring, choosing among alternatives, authors, search, topics."""
