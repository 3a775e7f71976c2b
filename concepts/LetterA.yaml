format: 3
name: LetterA
description: An upright capital A, of two legs from an apex, and a crossbar.
about: text
parts:
  left: Line
  right: Line
  bar: [Line, horizontal]
relations:
  - [left, acute, right]
  - [bar, ends_on, left]
  - [bar, ends_on, right]
