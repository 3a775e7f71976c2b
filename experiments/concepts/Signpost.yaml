format: 1
name: Signpost
description: A boxed L clear of a boxed T and of an F.
parts: {ell: BoxedL, tee: BoxedT, letter: Fshape}
relations:
  - [ell, non_overlap, tee]
  - [letter, non_overlap, ell]
  - [letter, non_overlap, tee]
