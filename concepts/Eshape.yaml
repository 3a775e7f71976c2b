format: 1
name: Eshape
description: A spine with a bar at each end and one along it, all on the same side.
parts: {spine: Line, top: Line, middle: Line, bottom: Line}
relations:
  - [top, perp_edge, spine]
  - [middle, ends_on, spine]
  - [bottom, perp_edge, spine]
  - [top, faces, middle]
  - [middle, faces, bottom]
  - [top, faces, bottom]
