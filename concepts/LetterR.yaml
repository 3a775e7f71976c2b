format: 3
name: LetterR
description: An upright capital R, of a stem, a bowl at its top, and a leg.
about: text
parts:
  stem: [Line, vertical]
  bowl: [Arc, opens_left]
  leg: Line or Arc
relations:
  - [bowl, meets, stem]
  - [bowl, ends_on, stem]
  - [leg, touches, bowl]
  - [bowl, higher, leg]
  - [leg, not spans, stem]
  - [stem, further_left, leg]
