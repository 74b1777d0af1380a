"""The command line. It imports Numba only once a command runs."""
