format: 1
name: Pishape
description: Two legs that end along a bar, on the same side.
parts: {bar: Line, left: Line, right: Line}
relations:
  - [left, ends_on, bar]
  - [right, ends_on, bar]
  - [left, faces, right]
