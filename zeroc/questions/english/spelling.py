"""Reading a misspelt word as the known word that is one slip away."""

from collections.abc import Collection
from itertools import product
from string import ascii_lowercase

#: The least lengths of a word that lacks a letter, has one too many, or has a wrong one. Shorter ones are too often
#: other words: "bells", "links", "blank".
_LACKING, _EXTRA, _WRONG = 5, 6, 7


def meant(word: str, known: Collection[str]) -> list[str]:
    """List what a word may be a slip for. Its first letter is trusted.

    >>> known = {"smallest", "cube", "cubes", "the", "how", "many", "black"}
    >>> [meant(word, known) for word in ("smallestt", "cueb", "cubs", "tube", "howmany", "slack")]
    [['smallest'], ['cube'], [], [], ['how many'], []]
    """
    if not word.isalpha():
        return []
    cuts = [(word[:n], word[n:]) for n in range(1, len(word) + 1)]
    found = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]
    found += [head + tail[1:] for head, tail in cuts if tail[:1] == head[-1] and len(word) > 3]
    found += [head + tail[1:] for head, tail in cuts if len(word) >= _EXTRA]
    for (head, tail), letter in product(cuts, ascii_lowercase):
        found += [head + letter + tail] * (len(word) >= _LACKING)
        found += [head + letter + tail[1:]] * (len(word) >= _WRONG)
    joined = [f"{head} {tail}" for head, tail in cuts if min(len(head), len(tail)) > 1 and {head, tail} <= set(known)]
    return [each for each in dict.fromkeys(found) if each in known] or joined
