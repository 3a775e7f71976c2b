format: 1
name: LetterH
description: An upright capital H, of two stems and a crossbar.
parts:
  left: [Line, vertical]
  right: [Line, vertical]
  bar: [Line, horizontal]
relations:
  - [bar, ends_on, left]
  - [bar, ends_on, right]
  - [left, faces, right]
