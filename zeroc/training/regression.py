"""Logistic regression: for calibration, for taught relations and for the glossary."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression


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
