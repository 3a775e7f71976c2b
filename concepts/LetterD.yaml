format: 3
name: LetterD
description: An upright capital D, of a stem and one bowl from end to end of it.
about: text
parts:
  stem: [Line, vertical]
  bowl: [Arc, opens_left]
relations:
  - [bowl, spans, stem]
  - [stem, spans, bowl]
