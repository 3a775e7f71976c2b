format: 3
name: LetterQ
description: An upright capital Q, of a ring with a tail below.
about: text
parts:
  ring: Circle
  tail: Line or Arc
relations:
  - [tail, touches, ring]
  - [ring, higher, tail]
  - [ring, longer, tail]
