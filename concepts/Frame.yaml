format: 1
name: Frame
description: An object that closes round some cells.
parts:
  rim: [object, hollow]
