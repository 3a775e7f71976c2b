format: 1
name: PaperFshape
description: The complete graph of Fshape over the paper's three relations.
parts: {spine: Line, top: Line, middle: Line}
relations:
  - [top, perp_edge, spine]
  - [middle, perp_mid, spine]
  - [top, parallel, middle]
