format: 2
name: EmptyFrame
description: A frame with no object inside it.
parts:
  frame: Frame
  contents: {is: object, count: 0}
relations:
  - [contents, inside, frame]
