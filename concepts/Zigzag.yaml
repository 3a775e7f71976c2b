format: 3
name: Zigzag
description: Three lines or more, end to end, that turn left and right by turns.
parts:
  lines: {is: Line, count: 3+, chain: meets, turns: alternate}
