format: 3
name: LetterJ
description: An upright capital J, of a stem that curls to the left at its foot, with or without a bar on top.
about: text
parts:
  crook: [Arc, opens_left]
  bar: {is: [Line, horizontal], count: 0-1}
relations:
  - [bar, touches, crook]
