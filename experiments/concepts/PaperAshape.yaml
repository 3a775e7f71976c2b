format: 1
name: PaperAshape
description: The complete graph of Ashape over the paper's three relations.
parts: {left: Line, right: Line, top: Line, crossbar: Line}
relations:
  - [top, perp_edge, left]
  - [top, perp_edge, right]
  - [crossbar, perp_mid, left]
  - [crossbar, perp_mid, right]
  - [left, parallel, right]
  - [top, parallel, crossbar]
