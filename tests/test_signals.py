"""Peaks and corners are those of the libraries that are too slow to import. Whole numbers make plateaus and ties."""

import numpy as np
import pytest
from scipy.signal import find_peaks
from skimage.measure import approximate_polygon

from zeroc.domains.strokes.tracing.signals import corners_of, peaks_of


@pytest.mark.parametrize("decimals", [0, 6])
def test_peaks_are_those_of_scipy(decimals):
    rng = np.random.default_rng(0)
    for length in range(1, 150):
        profile = rng.uniform(0, 5, length).round(decimals)
        assert peaks_of(profile, 3, 2).tolist() == find_peaks(profile, 3, prominence=2)[0].tolist()


@pytest.mark.parametrize("decimals", [0, 6])
@pytest.mark.parametrize("closed", [False, True])
def test_corners_are_those_of_scikit_image(decimals, closed):
    rng = np.random.default_rng(0)
    for length in range(2, 100):
        points = (rng.uniform(-1, 1.5, (length, 2)).cumsum(0) + 50).round(decimals)
        points = np.vstack([points, points[0]]) if closed else points
        assert np.array_equal(corners_of(points @ [1, 1j], 1.0), approximate_polygon(points, 1.0) @ [1, 1j])
