format: 1
name: Hshape
description: A bridge that ends along two posts.
parts: {bridge: Line, left: Line, right: Line}
relations:
  - [bridge, ends_on, left]
  - [bridge, ends_on, right]
  - [left, faces, right]
