format: 3
name: LetterS
description: An upright capital S, of two arcs that open opposite ways.
about: text
parts:
  upper: [Arc, opens_right]
  lower: [Arc, opens_left]
relations:
  - [upper, touches, lower]
  - [upper, higher, lower]
