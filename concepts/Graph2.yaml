format: 1
name: Graph2
description: A large object, another of its size, and a third of its colour.
parts:
  a: [object, large]
  b: object
  c: object
relations:
  - [a, same_size, b]
  - [a, same_color, c]
