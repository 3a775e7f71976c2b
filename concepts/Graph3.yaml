format: 1
name: Graph3
description: A cube, another of its shape, and a third of that one's size.
parts:
  a: [object, cube]
  b: object
  c: object
relations:
  - [a, same_shape, b]
  - [b, same_size, c]
