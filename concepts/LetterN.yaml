format: 3
name: LetterN
description: An upright capital N, of two stems and a falling diagonal.
about: text
parts:
  left: [Line, vertical]
  diagonal: [Line, falling]
  right: [Line, vertical]
relations:
  - [left, acute, diagonal]
  - [diagonal, acute, right]
  - [left, faces, right]
