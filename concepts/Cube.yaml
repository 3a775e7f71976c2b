format: 1
name: Cube
description: The twelve edges of a box, three at each corner and square to each other. They may differ in length.
parts:
  top_front: Line
  top_right: Line
  top_back: Line
  top_left: Line
  bottom_front: Line
  bottom_right: Line
  bottom_back: Line
  bottom_left: Line
  left_front: Line
  front_right: Line
  right_back: Line
  back_left: Line
relations:
  - [top_front, perp_edge, top_right]
  - [top_front, perp_edge, top_left]
  - [top_front, perp_edge, left_front]
  - [top_front, perp_edge, front_right]
  - [top_right, perp_edge, top_back]
  - [top_right, perp_edge, front_right]
  - [top_right, perp_edge, right_back]
  - [top_back, perp_edge, top_left]
  - [top_back, perp_edge, right_back]
  - [top_back, perp_edge, back_left]
  - [top_left, perp_edge, left_front]
  - [top_left, perp_edge, back_left]
  - [bottom_front, perp_edge, bottom_right]
  - [bottom_front, perp_edge, bottom_left]
  - [bottom_front, perp_edge, left_front]
  - [bottom_front, perp_edge, front_right]
  - [bottom_right, perp_edge, bottom_back]
  - [bottom_right, perp_edge, front_right]
  - [bottom_right, perp_edge, right_back]
  - [bottom_back, perp_edge, bottom_left]
  - [bottom_back, perp_edge, right_back]
  - [bottom_back, perp_edge, back_left]
  - [bottom_left, perp_edge, left_front]
  - [bottom_left, perp_edge, back_left]
