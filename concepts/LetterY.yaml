format: 3
name: LetterY
description: An upright capital Y, of two arms on a stem.
about: text
parts:
  left: [Line, falling]
  right: [Line, rising]
  stem: [Line, vertical]
relations:
  - [left, meets, right]
  - [left, meets, stem]
  - [right, meets, stem]
  - [left, higher, stem]
  - [right, higher, stem]
