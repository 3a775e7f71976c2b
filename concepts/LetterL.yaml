format: 3
name: LetterL
description: An upright capital L, of a stem, and a foot to its right.
about: text
parts:
  stem: [Line, vertical]
  foot: [Line, horizontal]
relations:
  - [foot, meets, stem]
  - [stem, higher, foot]
  - [stem, further_left, foot]
