"""Osama, the solitaire of triplets: its rules, an exact solver and an arena for strategies.

The public names are listed in __init__.pyi. Each is imported when first used, so that a program
pays for Numba, SciPy or Matplotlib only if it needs them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
