format: 3
name: LetterZ
description: An upright capital Z, of two bars and a rising diagonal.
about: text
parts:
  top: [Line, horizontal]
  diagonal: [Line, rising]
  bottom: [Line, horizontal]
relations:
  - [top, acute, diagonal]
  - [diagonal, acute, bottom]
  - [top, higher, bottom]
