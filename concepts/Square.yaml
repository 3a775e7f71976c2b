format: 3
name: Square
description: Four lines of one length that meet at right angles.
parts:
  sides: {is: Line, count: 4, ring: [perp_edge, same_length]}
