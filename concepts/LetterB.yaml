format: 3
name: LetterB
description: An upright capital B, of a stem and two bowls.
about: text
parts:
  stem: [Line, vertical]
  upper: [Arc, opens_left]
  lower: [Arc, opens_left]
relations:
  - [upper, spans, stem]
  - [lower, spans, stem]
  - [upper, higher, lower]
