format: 1
name: LetterO
description: An upright capital O, of a ring.
parts:
  ring: Circle
