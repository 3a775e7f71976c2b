format: 1
name: Triangle
description: Three lines that meet in turn, and close.
parts:
  a: [Line, not loose]  # Three lines from one point also meet in turn.
  b: Line
  base: Line
relations:
  - [a, meets, b]
  - [b, meets, base]
  - [base, meets, a]
