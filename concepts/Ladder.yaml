format: 2
name: Ladder
description: Two rails, and two rungs or more between them.
parts:
  left: Line
  right: Line
  rungs: {is: Line, count: 2+}
relations:
  - [left, faces, right]
  - [rungs, ends_on or crosses, left]
  - [rungs, ends_on or crosses, right]
