format: 1
name: Zshape
description: A spine with an arm at each end, on opposite sides.
parts: {spine: Line, top: Line, bottom: Line}
relations:
  - [top, perp_edge, spine]
  - [bottom, perp_edge, spine]
  - [top, not faces, bottom]
