name: TwoPairs
description: Two pairs of one shape each. One pair has one colour, and the other has two.
parts:
  a1: circle or square or triangle
  a2: circle or square or triangle
  b1: circle or square or triangle
  b2: circle or square or triangle
relations:
  - [a1, same_shape, a2]
  - [a1, same_color, a2]
  - [b1, same_shape, b2]
  - [b1, not same_color, b2]
