format: 1
name: RectE2a
description: A rectangle that holds a rectangle and, clear of that, an E.
parts: {outer: Rect, inner: Rect, letter: Eshape}
relations:
  - [inner, inside, outer]
  - [letter, inside, outer]
  - [letter, non_overlap, inner]
