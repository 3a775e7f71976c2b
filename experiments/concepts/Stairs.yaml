format: 3
name: Stairs
description: Treads and risers.
parts:
  lines: {is: Line, count: 3+, chain: perp_edge, turns: alternate}
