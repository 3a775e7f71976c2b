"""Paths along a figure, and the choice among their readings, each beside a slow and obvious twin."""

from cmath import phase
from collections import Counter
from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from zeroc.core import media
from zeroc.core.cells import Sets
from zeroc.domains.strokes.domain import Linework
from zeroc.domains.strokes.tracing import paths
from zeroc.domains.strokes.tracing.skeleton import depths_of
from zeroc.propose.readings import Offer, precedence_of, readings


def slow_readings(masks, words, merit, merge, floor):
    """Choose among the masks of one object, which are sets."""

    def share(one, others):
        return len(masks[one] & set().union(*(masks[other] for other in others))) / len(masks[one])

    def alike(one, others):
        return [other for other in sorted(others) if words[other] == words[one]]

    every, sizes = range(len(masks)), np.array([len(each) for each in masks])
    length, longest, parts = np.minimum(merit, 1 + merit / 3) + 8 * np.log(sizes), [], []
    for one in sorted(every, key=lambda one: -length[one]):
        rivals = alike(one, longest)
        if merit[one] >= 0 and share(one, rivals) < 0.9 and all(share(one, [each]) < merge for each in rivals):
            longest.append(one)
    for one in sorted(longest, key=lambda one: -merit[one]):
        is_copy = any(min(share(one, [other]), share(other, [one])) > 0.75 for other in parts)
        if not is_copy and share(one, [other for other in parts if merit[other] > merit[one] + 2]) < 0.55:
            parts.append(one)
    found = dict.fromkeys(parts, Offer())
    likeliest = sorted(every, key=lambda one: -merit[one] - np.log(sizes[one]))
    for one in likeliest:
        if floor < merit[one] < 0 and sizes[one] > 6 and share(one, found) < 0.3:
            found[one] = Offer(sole=True)
    parts = list(found)
    for one in (each for each in likeliest if each not in parts):
        apart = {other: len(masks[one] ^ masks[other]) for other in alike(one, found) if masks[one] & masks[other]}
        closest = min(apart.values(), default=np.inf)
        part = min((other for other in apart if other in parts), key=apart.get, default=None)
        takes_in = any(share(other, [one]) > 0.75 for other in alike(one, parts) if other != part)
        is_close = part is not None and merit[one] >= 0 and 0 < apart[part] < 0.4 * sizes[part]
        if is_close and not takes_in and list(found.values()).count(Offer(part)) < 3:
            if closest > 1 + sizes[one] // 30:
                found[one] = Offer(part)
        elif list(found.values()).count(Offer(doubtful=True)) < 14 + 2 * len(parts) and closest > 1 + 0.15 * sizes[one]:
            found[one] = Offer(doubtful=True)
    return found


@pytest.mark.parametrize("seed", range(5))
def test_the_readings_of_a_page_are_those_of_each_object_alone(seed):
    rng, count = np.random.default_rng(seed), 120
    objects = np.repeat([0, 1, 2], count)
    starts = 200 * objects + rng.integers(100, size=len(objects))
    masks = [start + np.arange(rng.integers(3, 40)) for start in starts]
    words, logits = rng.integers(2, size=len(masks)), rng.normal(-3.0 * objects, 2)
    never = np.zeros(len(masks), bool)
    found = readings(Sets.of(masks), objects, words, logits, never, never, 0.6, 2.5)
    expected = {}
    for first in range(0, len(masks), count):
        own = slice(first, first + count)
        sets, merit = [set(each.tolist()) for each in masks[own]], precedence_of(logits[own], never[own])
        for number, offer in slow_readings(sets, words[own], merit, 0.6, -2.5).items():
            expected[first + number] = offer if offer.variant_of is None else Offer(first + offer.variant_of)
    assert found == expected
    assert {Offer(), Offer(sole=True), Offer(doubtful=True)} < set(found.values())


@pytest.mark.parametrize("seed", range(5))
def test_the_bends_of_legs_add_up_to_those_of_their_path(seed):
    changes = np.random.default_rng(seed).normal(size=12)

    def of(changes):
        return reduce(lambda bends, change: paths._followed(bends, change, paths._UNBENT), changes, paths._UNBENT)

    turns = np.append(0, changes.cumsum())
    rise, fall = (turns - np.minimum.accumulate(turns)).max(), (np.maximum.accumulate(turns) - turns).max()
    found = paths._followed(of(changes[:5]), changes[5], of(changes[6:]))
    assert found == pytest.approx((turns[-1], turns.min(), turns.max(), rise, fall))


def is_two(cells, trace):
    degree = Counter(node for each in trace.segments for node in (each[0], each[-1]))

    def chord(piece):
        way = trace.points[piece[-1]] - trace.points[piece[0]]
        return way if abs(way) > 0.93 * trace.pitch[piece].sum() * (1 - 1.5 / len(piece)) else 0

    if abs(trace.points[cells[0]] - trace.points[cells[-1]]) < 0.3 * trace.pitch[cells].sum():
        return False
    for way in (cells, cells[::-1]):
        for place in range(3, len(way) // 2 + 1):
            if way[place] in degree and (short := chord(way[: place + 1])):
                rest, onward = chord(way[place:]), chord(way[place : place + 18])
                if rest and degree[way[place]] > 2 and place > 6 and abs(phase(rest / short)) > 0.42:
                    return True
                if onward and degree[way[0]] > 1 and abs(phase(onward / short)) > 1.05:
                    return True
    return False


def is_polygon(cells, trace):
    chords, bends, steps = [], 0.0, 0
    for place in range(len(cells)):
        for own in (each for each in trace.segments if len(each) > 5):
            if cells[place : place + len(own)] in (own, own[::-1]):
                inner = trace.points[own[1:-1]] - trace.points[own[1]]
                chords.append(trace.points[cells[place + len(own) - 1]] - trace.points[cells[place]])
                bends += 8 * np.abs((inner / inner[-1]).imag).max() * abs(chords[-1] / inner[-1])
                steps += len(own) - 1
    corners = [turn for one, other in pairwise(chords) if (turn := abs(phase(other / one))) > 0.42]
    return len(corners) > 1 and len(cells) - 1 - steps < 0.15 * len(cells) and bends < 0.35 * sum(corners)


def test_a_path_is_doubtful_if_it_is_two_strokes_or_a_polygon():
    page = Image.new("RGB", (300, 300), "white")
    ImageDraw.Draw(page).line([(20, 20), (200, 30), (280, 150), (190, 280), (30, 240), (130, 130), (130, 25)], 0, 3)
    ImageDraw.Draw(page).arc((130, 60, 270, 200), 0, 190, 0, 3)
    (trace,) = Linework().encode(media.Image("", np.array(page))).traces
    kinds = [(is_two(cells, trace), is_polygon(cells, trace)) for cells in paths._walks(trace)]
    assert [guess.doubtful for guess in paths.paths_of(trace)] == list(map(any, kinds))
    assert {(False, False), (True, False), (False, True)} <= set(kinds)


@pytest.mark.parametrize("share", [0.1, 0.7, 0.995])
def test_the_depth_of_ink_is_its_distance_transform(share):
    mask = np.pad(np.random.default_rng(0).random((40, 60)) < share, 1)
    assert np.array_equal(depths_of(mask), ndimage.distance_transform_edt(mask))
