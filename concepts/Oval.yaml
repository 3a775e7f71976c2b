format: 3
name: Oval
description: An outline with no corner and no dent. It may be a circle, an ellipse, or a bar with round ends.
parts:
  shape: [outline, convex]
where:
  - corners(shape) == 0
