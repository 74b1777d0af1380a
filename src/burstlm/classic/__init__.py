"""The classic adaptive models, each on top of one n-gram, to use alone and to compare."""
