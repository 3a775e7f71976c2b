format: 1
name: LetterY
description: An upright capital Y, of two arms on a stem.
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
