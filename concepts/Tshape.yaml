format: 1
name: Tshape
description: A stem that ends along a bar.
parts: {bar: Line, stem: Line}
relations:
  - [stem, ends_on, bar]
