format: 3
name: Diamond
description: An outline with four corners, which stands on one and is the same upside down. It may be wide or tall.
parts:
  shape: [outline, poised, balanced]
where:
  - corners(shape) == 4
