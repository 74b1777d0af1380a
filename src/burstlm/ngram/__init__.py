"""Counts, smoothing, the backoff model and ARPA files."""
