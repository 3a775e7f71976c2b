format: 3
name: LetterT
description: An upright capital T, of a stem under a bar.
about: text
parts:
  bar: [Line, horizontal]
  stem: [Line, vertical]
relations:
  - [stem, ends_on, bar]
  - [bar, higher, stem]
