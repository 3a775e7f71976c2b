format: 1
name: RectE1a
description: A rectangle in a rectangle, and an E outside both.
parts: {outer: Rect, inner: Rect, letter: Eshape}
relations:
  - [inner, inside, outer]
  - [letter, non_overlap, outer]
  - [letter, non_overlap, inner]
