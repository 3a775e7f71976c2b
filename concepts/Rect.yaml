format: 1
name: Rect
description: The outline of a rectangle.
parts: {top: Line, right: Line, bottom: Line, left: Line}
relations:
  - [top, perp_edge, right]
  - [right, perp_edge, bottom]
  - [bottom, perp_edge, left]
  - [left, perp_edge, top]
  - [top, faces, bottom]
  - [left, faces, right]
