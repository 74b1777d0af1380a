"""Annotating and selecting the records of a data set by their perplexity."""
