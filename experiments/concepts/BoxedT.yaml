format: 1
name: BoxedT
description: A T in a rectangle.
parts: {box: Rect, letter: Tshape}
relations:
  - [letter, inside, box]
