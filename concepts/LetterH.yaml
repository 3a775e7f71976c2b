format: 3
name: LetterH
description: An upright capital H, of two stems and a crossbar.
about: text
parts:
  left: [Line, vertical]
  right: [Line, vertical]
  bar: [Line, horizontal]
relations:
  - [bar, ends_on, left]
  - [bar, ends_on, right]
  - [left, faces, right]
