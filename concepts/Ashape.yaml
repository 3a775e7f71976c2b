format: 1
name: Ashape
description: Two legs joined by a square top and by a crossbar.
parts: {left: Line, right: Line, top: Line, crossbar: Line}
relations:
  - [top, perp_edge, left]
  - [top, perp_edge, right]
  - [crossbar, ends_on, left]
  - [crossbar, ends_on, right]
  - [left, faces, right]
  - [top, faces, crossbar]
