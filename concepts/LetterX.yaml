format: 3
name: LetterX
description: An upright capital X, of two diagonals that cross.
about: text
parts:
  up: [Line, rising]
  down: [Line, falling]
relations:
  - [up, crosses, down]
