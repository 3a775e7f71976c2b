format: 1
name: LetterV
description: An upright capital V, of two arms that meet at the foot.
parts:
  left: [Line, not rising]
  right: [Line, not falling]
relations:
  - [left, acute, right]
  - [left, further_left, right]
