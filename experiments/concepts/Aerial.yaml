format: 1
name: Aerial
description: A mast on a foot, crossed by three bars, under a cap with one hook.
parts: {mast: Line, foot: Line, low: Line, middle: Line, high: Line, cap: Line, hook: Line}
relations:
  - [mast, ends_on, foot]
  - [low, crosses, mast]
  - [middle, crosses, mast]
  - [high, crosses, mast]
  - [mast, ends_on, cap]
  - [hook, perp_edge, cap]
  - [hook, not faces, mast]
