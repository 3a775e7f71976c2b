format: 1
name: Link
description: An arrow from one closed shape to another. It may bend, curve, be dashed, and cross others.
parts:
  source: outline
  shaft: shaft
  head: arrowhead
  target: outline
relations:
  - [shaft, starts_at, source]
  - [shaft, leads_to, head]
  - [head, points_at, target]
