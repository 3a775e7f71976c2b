format: 3
name: LetterF
description: An upright capital F, of a stem and two bars to its right.
about: text
parts:
  stem: [Line, vertical]
  top: [Line, horizontal]
  middle: [Line, horizontal]
relations:
  - [top, meets, stem]
  - [middle, ends_on, stem]
  - [top, higher, middle]
  - [stem, further_left, top]
  - [stem, further_left, middle]
