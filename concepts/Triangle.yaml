format: 1
name: Triangle
description: Three lines that meet in turn, and close.
parts:
  a: [Line, not loose]  # Three lines from one point also meet in turn.
  b: Line
  c: Line
relations:
  - [a, meets, b]
  - [b, meets, c]
  - [c, meets, a]
