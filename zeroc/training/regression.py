"""Logistic regression: for calibration, for taught relations and for the glossary."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from zeroc.energy.manifest import Calibration

# Classes that never overlap would drive the temperature to zero and leave the bias anywhere in the gap.
# With this penalty, energies of -1/2 and 1/2 get a temperature of about 0.05, and nearer ones a lower.
_TEMPERATURES, _PENALTY = (0.002, 10.0), 1e-6


def logistic(
    inputs: np.ndarray,
    labels: np.ndarray,
    share: np.ndarray,
    penalty: float,
    *,
    sparse: bool = False,
    bias: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (classes, inputs) weights and the biases of least ``share @ cross-entropy + penalty * norm``.

    The norm is the sum of the weights' squares, or with ``sparse`` of their sizes. Two classes have one row.
    """
    scale = len(share) / share.sum()  # The solvers' tolerances expect weights near 1.
    options: dict[str, Any] = {"C": 1 / (2 * penalty * scale), "tol": 1e-9}
    if sparse:
        # This solver penalises the bias too, and less the larger its input is.
        options = {"C": 1 / (penalty * scale), "l1_ratio": 1, "solver": "liblinear", "intercept_scaling": 30}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        fitted = LogisticRegression(fit_intercept=bias, max_iter=500, random_state=0, **options)
        fitted.fit(inputs.astype(float), labels, scale * share)
    return fitted.coef_, fitted.intercept_


def fitted_calibration(energy: np.ndarray, positive: np.ndarray, balanced: bool = True) -> Calibration:
    """Fit sigmoid((b - E) / T) by logistic regression; if ``balanced``, with both classes weighted equally."""
    if positive.all() or not positive.any():
        return Calibration()
    of_class = np.where(positive, positive.sum(), (~positive).sum())
    share = 1 / of_class if balanced else np.full(len(energy), 2 / len(energy))
    ((slope,),), (offset,) = logistic(energy[:, None], positive, share, _PENALTY)
    if slope > -1 / _TEMPERATURES[1]:  # The energy tells the classes apart hardly at all, or the wrong way round.
        return Calibration(bias=round(float(share @ energy) / 2, 5), temperature=_TEMPERATURES[1])
    return Calibration(bias=round(-offset / slope, 5), temperature=round(max(-1 / slope, _TEMPERATURES[0]), 5))
