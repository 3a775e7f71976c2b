format: 1
name: Graph1
description: A red object, another of its colour, and a third of that one's shape.
parts:
  a: [object, red]
  b: object
  c: object
relations:
  - [a, same_color, b]
  - [b, same_shape, c]
