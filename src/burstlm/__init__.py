"""Adaptive n-gram language models.

The public names are listed in __init__.pyi. Each is imported on first use, so that importing the
package loads neither NumPy nor Numba.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
