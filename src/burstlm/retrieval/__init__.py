"""The inverted index that finds the documents nearest to a text."""
