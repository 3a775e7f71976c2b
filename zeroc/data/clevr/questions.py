"""Questions in the manner of CLEVR's families, as text. Each is worded after the objects of one scene."""

from collections.abc import Sequence

import numpy as np

from zeroc.domains.clevr.words import CATEGORIES
from zeroc.domains.clevr.world import Thing

_RELATIONS = ("left of", "right of", "in front of", "behind")
#: Each form, with the most relations that it adds up to. The curriculum starts with those that have none.
_FORMS = (
    ("How many {some} are there?", 0),
    ("Are there any {some}?", 0),
    ("What {category} is the {one}?", 0),
    ("What is the {category} of the {one}?", 0),
    ("How many things are either {some} or {others}?", 0),
    ("Are there {more} {some} than {others}?", 0),
    ("Is the number of {some} the same as the number of {others}?", 0),
    ("How many {some} are {related}?", 1),
    ("Is there a {any} {related}?", 1),
    ("What {category} is the {any} {related}?", 1),
    ("How many {some} have the same {category} as the {one}?", 1),
    ("Is there another {any} of the same {category} as the {one}?", 1),
    ("Does the {one} have the same {category} as the {other}?", 1),
    ("What {category} is the {any} that is the same {second} as the {one}?", 1),
    ("How many {some} are both {related} and {also}?", 2),
    ("How many {some} are {chained}?", 2),
    ("Is there a {any} {chained}?", 2),
    ("What {category} is the {any} that is {chained}?", 2),
    ("Are there {more} {some} {related} than {others} {also}?", 2),
    ("How many things are either {some} {related} or {others}?", 2),
    ("What number of {some} are {far}?", 3),
)


def word_question(rng: np.random.Generator, things: Sequence[Thing], relations: int = 3) -> str:
    """Word a question with at most ``relations`` relations. A "the" in it may fit no object, or several."""
    category, second = rng.permutation(list(CATEGORIES))[:2]

    def noun(detail: float, plural: str = "") -> str:
        thing = things[int(rng.integers(len(things)))]
        # A question never gives away the category that it asks about.
        said = [
            name
            for name in ("size", "color", "material", "shape")
            if rng.random() < detail and not ("category" in form and name == category)
        ]
        return " ".join([thing[name] for name in said] + ([] if "shape" in said else ["thing"])) + plural

    def related(hops: int) -> str:
        return " ".join(
            f"{_RELATIONS[rng.integers(4)]} the {noun(0.6 if hop == hops - 1 else 0.4)}" for hop in range(hops)
        )

    forms = [form for form, needed in _FORMS if needed <= relations]
    form = forms[rng.integers(len(forms))]
    return form.format(
        category=category,
        second=second,
        some=noun(0.3, "s"),
        others=noun(0.35, "s"),
        any=noun(0.3),
        one=noun(0.6),
        other=noun(0.6),
        related=related(1),
        also=related(1),
        chained=related(2),
        far=related(3),
        more=("more", "fewer")[rng.integers(2)],
    )
