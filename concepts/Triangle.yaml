format: 1
name: Triangle
description: Three lines that meet in turn, and close.
parts:
  a: [Line, not loose]
  b: [Line, not loose]
  c: [Line, not loose]
relations:
  - [a, meets, b]
  - [b, meets, c]
  - [c, meets, a]
