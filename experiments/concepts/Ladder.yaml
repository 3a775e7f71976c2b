format: 1
name: Ladder
description: Two rails joined by three rungs.
parts: {left: Line, right: Line, low: Line, middle: Line, high: Line}
relations:
  - [low, ends_on, left]
  - [low, ends_on, right]
  - [middle, ends_on, left]
  - [middle, ends_on, right]
  - [high, ends_on, left]
  - [high, ends_on, right]
