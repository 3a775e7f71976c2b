format: 3
name: Box
description: An outline with four right angles, which may be round. A square that stands on a corner is a Diamond.
parts:
  shape: [outline, right_angled, not poised]
where:
  - corners(shape) == 4
