"""Errors, compiled kernels, threads and the file container."""
