format: 1
name: Spiral
description: Six lines that wind inwards.
parts: {a: Line, b: Line, c: Line, d: Line, e: Line, f: Line}
relations:
  - [a, perp_edge, b]
  - [b, perp_edge, c]
  - [c, perp_edge, d]
  - [d, perp_edge, e]
  - [e, perp_edge, f]
  - [a, faces, c]
  - [b, faces, d]
  - [c, faces, e]
  - [d, faces, f]
  - [a, faces, e]
  - [b, faces, f]
  - [a, non_overlap, d]
  - [a, non_overlap, f]
  - [b, non_overlap, e]
  - [c, non_overlap, f]
  - [a, longer, c]
  - [c, longer, e]
  - [b, longer, d]
  - [d, longer, f]
