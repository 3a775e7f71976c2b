format: 2
name: FramedObjects
description: A frame, and the objects inside it.
parts:
  frame: Frame
  contents: {is: object, count: 1+}
relations:
  - [contents, inside, frame]
