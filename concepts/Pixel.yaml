format: 1
name: Pixel
description: An object of one cell.
parts:
  cell: [object, pixel]
