"""Peaks, corners and components are those of the libraries that are too slow to import."""

import numpy as np
import pytest
from scipy.signal import find_peaks
from scipy.sparse import coo_array, csgraph
from skimage.measure import approximate_polygon, label

from zeroc.core.cells import components
from zeroc.domains.grid.regions import colour_regions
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


def test_components_are_those_of_scipy():
    rng = np.random.default_rng(0)
    for count in range(1, 100):
        path = rng.permutation(count)
        for pairs in (rng.integers(count, size=(rng.integers(count), 2)), np.column_stack([path[:-1], path[1:]])):
            graph = coo_array((np.ones(len(pairs)), pairs.T), (count, count))
            assert np.array_equal(components(count, pairs), csgraph.connected_components(graph, directed=False)[1])


def test_regions_of_colour_are_those_of_scikit_image():
    rng = np.random.default_rng(0)
    for _ in range(200):
        grid = rng.integers(rng.integers(1, 4), size=rng.integers(1, 20, 2))
        assert np.array_equal(colour_regions(grid), label(grid, background=-1, connectivity=1) - 1)
