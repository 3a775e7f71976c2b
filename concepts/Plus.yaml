format: 1
name: Plus
description: Two lines that cross.
parts: {upright: Line, bar: Line}
relations:
  - [bar, crosses, upright]
