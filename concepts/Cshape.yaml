format: 1
name: Cshape
description: A spine with an arm at each end, on the same side.
parts: {spine: Line, top: Line, bottom: Line}
relations:
  - [top, perp_edge, spine]
  - [bottom, perp_edge, spine]
  - [top, faces, bottom]
