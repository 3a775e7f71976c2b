format: 3
name: LetterE
description: An upright capital E, of a stem and three bars to its right.
about: text
parts:
  stem: [Line, vertical]
  top: [Line, horizontal]
  middle: [Line, horizontal]
  bottom: [Line, horizontal]
relations:
  - [top, meets, stem]
  - [middle, ends_on, stem]
  - [bottom, meets, stem]
  - [top, higher, middle]
  - [middle, higher, bottom]
  - [stem, further_left, top]
  - [stem, further_left, bottom]
