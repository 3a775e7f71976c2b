format: 1
name: Twins
description: Two objects of one shape and colour, of two cells or more.
parts:
  one: [object, not pixel]
  other: [object, not pixel]
relations:
  - [one, same_shape, other]
  - [one, same_color, other]
