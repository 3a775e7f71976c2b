"""Reading a misspelt word as the known word that is one slip away."""

from collections.abc import Collection

#: A shorter word is one letter from too many others.
_LONG = 5


def meant(word: str, known: Collection[str]) -> list[str]:
    """List what a word may be a slip for. Its first letter is trusted.

    >>> known = {"smallest", "cube", "cubes", "the", "how", "many", "black"}
    >>> [meant(word, known) for word in ("smallestt", "cueb", "cubs", "tube", "howmany", "slack")]
    [['smallest'], ['cube'], [], [], ['how many'], []]
    """
    if not word.isalpha():
        return []
    cuts, letters = [(word[:n], word[n:]) for n in range(1, len(word) + 1)], "abcdefghijklmnopqrstuvwxyz"
    found = [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]
    found += [head + tail[1:] for head, tail in cuts if tail[:1] == head[-1]]
    if len(word) >= _LONG:
        found += [head + letter + tail[skip:] for head, tail in cuts for letter in ("", *letters) for skip in (0, 1)]
    joined = [f"{head} {tail}" for head, tail in cuts if min(len(head), len(tail)) > 1 and {head, tail} <= set(known)]
    return [each for each in dict.fromkeys(found) if each in known] or joined
