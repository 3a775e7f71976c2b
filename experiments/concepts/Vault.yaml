format: 1
name: Vault
description: A boxed T in a frame, and a plus outside it.
parts: {frame: Rect, boxed: BoxedT, mark: Plus}
relations:
  - [boxed, inside, frame]
  - [mark, non_overlap, frame]
