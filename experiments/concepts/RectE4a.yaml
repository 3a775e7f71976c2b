format: 1
name: RectE4a
description: An E in a rectangle, and another rectangle outside that.
parts: {outer: Rect, other: Rect, letter: Eshape}
relations:
  - [letter, inside, outer]
  - [other, non_overlap, outer]
  - [other, non_overlap, letter]
