format: 2
name: MarkedBlock
description: A block, and the single cells that touch it.
parts:
  block: Block
  marks: {is: Pixel, count: 1+}
relations:
  - [marks, touches, block]
