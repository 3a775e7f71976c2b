format: 1
name: Gallery
description: A boxed T and a boxed L, side by side in a frame.
parts: {frame: Rect, tee: BoxedT, ell: BoxedL}
relations:
  - [tee, inside, frame]
  - [ell, inside, frame]
  - [tee, non_overlap, ell]
