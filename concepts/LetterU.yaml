format: 3
name: LetterU
description: An upright capital U, of one arc, open at the top.
about: text
parts:
  bowl: [Arc, opens_up, not opens_left]
