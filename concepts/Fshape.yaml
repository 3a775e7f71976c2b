format: 1
name: Fshape
description: A spine with one bar at its end and one along it, on the same side.
parts: {spine: Line, top: Line, middle: Line}
relations:
  - [top, perp_edge, spine]
  - [middle, ends_on, spine]
  - [top, faces, middle]
