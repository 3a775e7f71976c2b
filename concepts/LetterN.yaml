format: 1
name: LetterN
description: An upright capital N, of two stems and a falling diagonal.
parts:
  left: [Line, vertical]
  diagonal: [Line, falling]
  right: [Line, vertical]
relations:
  - [left, acute, diagonal]
  - [diagonal, acute, right]
  - [left, faces, right]
