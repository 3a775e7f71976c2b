format: 1
name: Lshape
description: Two lines that meet end to end.
parts: {upright: Line, foot: Line}
relations:
  - [foot, perp_edge, upright]
