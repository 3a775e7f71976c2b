format: 2
name: House
description: Two walls on a floor, under a pitched roof. It may have a ceiling.
parts:
  floor: Line
  left_wall: Line
  right_wall: Line
  left_roof: Line
  right_roof: Line
  ceiling: {is: Line, count: 0-1}
relations:
  - [left_wall, perp_edge, floor]
  - [right_wall, perp_edge, floor]
  - [left_wall, faces, right_wall]
  - [left_roof, meets, left_wall]
  - [right_roof, meets, right_wall]
  - [left_roof, meets, right_roof]
  - [left_roof, not acute, left_wall]
  - [right_roof, not acute, right_wall]
  - [left_roof, not touches, floor]
  - [right_roof, not touches, floor]
  - [ceiling, parallel, floor]
  - [ceiling, touches, left_wall]
  - [ceiling, touches, right_wall]
