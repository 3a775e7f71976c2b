format: 1
name: Window
description: A rectangle with two crossing bars and a sill that carries on past it.
parts: {sill: Line, top: Line, left: Line, right: Line, mullion: Line, transom: Line}
relations:
  - [left, ends_on, sill]
  - [right, ends_on, sill]
  - [mullion, ends_on, sill]
  - [top, perp_edge, left]
  - [top, perp_edge, right]
  - [mullion, ends_on, top]
  - [transom, ends_on, left]
  - [transom, ends_on, right]
  - [transom, crosses, mullion]
