format: 1
name: Block
description: A filled rectangle of two cells or more.
parts:
  body: [object, solid, not pixel]
