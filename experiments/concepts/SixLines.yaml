format: 1
name: SixLines
description: SixRing, with each side named.
parts: {a: Line, b: Line, c: Line, d: Line, e: Line, f: Line}
relations:
  - [a, obtuse, b]
  - [b, obtuse, c]
  - [c, obtuse, d]
  - [d, obtuse, e]
  - [e, obtuse, f]
  - [f, obtuse, a]
