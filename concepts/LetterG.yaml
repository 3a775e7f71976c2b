format: 3
name: LetterG
description: An upright capital G, of an arc, open to the right, that ends in a bar.
about: text
parts:
  bowl: [Arc, opens_right]
  bar: [Line, horizontal]
  spur: {is: [Line, vertical], count: 0-1}
relations:
  - [bowl, longer, bar]
  - [bowl, further_left, bar]
  - [spur, meets, bar]
