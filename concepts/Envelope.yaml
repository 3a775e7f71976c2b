format: 1
name: Envelope
description: A rectangle, with a flap from two of its corners.
parts:
  top: Line
  right: Line
  bottom: Line
  left: Line
  left_flap: Line
  right_flap: Line
relations:
  - [top, perp_edge, right]
  - [right, perp_edge, bottom]
  - [bottom, perp_edge, left]
  - [left, perp_edge, top]
  - [left_flap, acute, left]
  - [left_flap, acute, top]
  - [right_flap, acute, right]
  - [right_flap, acute, top]
  - [left_flap, meets, right_flap]
