format: 1
name: Arrow
description: A shaft, and two shorter barbs that sweep back from one end of it.
parts:
  shaft: [Line, loose]
  left: Line
  right: Line
relations:
  - [left, acute, shaft]
  - [right, acute, shaft]
  - [left, meets, right]
  - [shaft, longer, left]
  - [shaft, longer, right]
