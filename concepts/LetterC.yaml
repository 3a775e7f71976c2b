format: 3
name: LetterC
description: An upright capital C, of one arc, open to the right.
about: text
parts:
  bowl: [Arc, opens_right]
