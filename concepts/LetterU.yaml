format: 1
name: LetterU
description: An upright capital U, of one arc, open at the top.
parts:
  bowl: [Arc, opens_up, not opens_left]
