format: 1
name: Comb
description: A back with five teeth on one side, the outer two at its ends.
parts: {back: Line, first: Line, second: Line, third: Line, fourth: Line, last: Line}
relations:
  - [first, perp_edge, back]
  - [second, ends_on, back]
  - [third, ends_on, back]
  - [fourth, ends_on, back]
  - [last, perp_edge, back]
  - [first, faces, second]
  - [first, faces, third]
  - [first, faces, fourth]
  - [first, faces, last]
