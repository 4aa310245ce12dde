"""When two listed loads are the same load."""

import numpy as np

SAME_LOAD = 0.002
"""Allows for three significant figures, and for taking g as 9.8."""
ROUNDING_KN = 0.55


def load_margin_kn(load_kn: np.ndarray) -> np.ndarray:
    """Return how far another load may be from each of these, and still be the same."""
    return np.asarray(np.maximum(ROUNDING_KN, SAME_LOAD * load_kn))
