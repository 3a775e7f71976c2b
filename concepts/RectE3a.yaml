format: 1
name: RectE3a
description: An E in a rectangle in a rectangle.
parts: {outer: Rect, inner: Rect, letter: Eshape}
relations:
  - [inner, inside, outer]
  - [letter, inside, outer]
  - [letter, inside, inner]
