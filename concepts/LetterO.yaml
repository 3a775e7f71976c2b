format: 3
name: LetterO
description: An upright capital O, of a ring.
about: text
parts:
  ring: Circle
