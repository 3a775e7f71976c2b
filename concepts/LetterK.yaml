format: 3
name: LetterK
description: An upright capital K, of a stem, a rising arm and a falling leg.
about: text
parts:
  stem: [Line, vertical]
  arm: [Line, rising]
  leg: [Line, falling]
relations:
  - [arm, touches, stem]
  - [leg, touches, arm]
  - [arm, higher, leg]
  - [stem, further_left, arm]
  - [stem, further_left, leg]
