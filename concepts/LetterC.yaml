format: 1
name: LetterC
description: An upright capital C, of one arc, open to the right.
parts:
  bowl: [Arc, opens_right]
