format: 1
name: LetterX
description: An upright capital X, of two diagonals that cross.
parts:
  up: [Line, rising]
  down: [Line, falling]
relations:
  - [up, crosses, down]
