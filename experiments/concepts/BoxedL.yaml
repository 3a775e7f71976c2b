format: 1
name: BoxedL
description: An L in a rectangle.
parts: {box: Rect, letter: Lshape}
relations:
  - [letter, inside, box]
