format: 3
name: LetterW
description: An upright capital W, of four arms in a zigzag, splayed at the top.
about: text
parts:
  a: [Line, not rising]
  b: [Line, not falling]
  c: [Line, not rising]
  d: [Line, not falling]
relations:
  - [a, acute, b]
  - [b, acute, c]
  - [c, acute, d]
  - [a, further_left, b]
  - [b, further_left, c]
  - [c, further_left, d]
  - [a, parallel, c]
  - [b, parallel, d]
