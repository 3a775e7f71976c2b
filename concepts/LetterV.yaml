format: 3
name: LetterV
description: An upright capital V, of two arms that meet at the foot.
about: text
parts:
  left: [Line, not rising]
  right: [Line, not falling]
relations:
  - [left, acute, right]
  - [left, further_left, right]
