format: 3
name: OutlinedStar
description: The outline of a star of four points or more, whose corners point out and in by turns.
parts:
  sides: {is: Line, count: 8+, ring: meets, turns: alternate}
