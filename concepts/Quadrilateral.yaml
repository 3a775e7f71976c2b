format: 1
name: Quadrilateral
description: Four lines that meet in turn.
parts:
  a: Line
  b: Line
  c: Line
  d: Line
relations:
  - [a, meets, b]
  - [b, meets, c]
  - [c, meets, d]
  - [d, meets, a]
