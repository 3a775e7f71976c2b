format: 1
name: PaperEshape
description: The complete graph of Eshape over the paper's three relations.
parts: {spine: Line, top: Line, middle: Line, bottom: Line}
relations:
  - [top, perp_edge, spine]
  - [bottom, perp_edge, spine]
  - [middle, perp_mid, spine]
  - [top, parallel, middle]
  - [top, parallel, bottom]
  - [middle, parallel, bottom]
