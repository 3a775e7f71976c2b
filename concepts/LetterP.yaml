format: 3
name: LetterP
description: An upright capital P, of a stem, and a bowl at its top.
about: text
parts:
  stem: [Line, vertical]
  bowl: [Arc, opens_left]
relations:
  - [bowl, meets, stem]
  - [bowl, ends_on, stem]
  - [bowl, higher, stem]
