format: 3
name: Hook
description: A right angle, one of whose arms is twice the other.
parts: {shank: Line, tip: Line}
relations:
  - [tip, perp_edge, shank]
where:
  - length(shank) == 2 * length(tip)
