format: 1
name: Leg
description: An upright bar that stands on the floor.
parts:
  leg: [Line, vertical, grounded]
