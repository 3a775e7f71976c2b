format: 3
name: LetterM
description: An upright capital M, of two stems, and a valley between their tops.
about: text
parts:
  left: [Line, vertical]
  down: Line
  up: Line
  right: [Line, vertical]
relations:
  - [left, acute, down]
  - [down, acute, up]
  - [up, acute, right]
  - [left, parallel, right]
  - [left, further_left, down]
  - [down, further_left, up]
  - [up, further_left, right]
  - [down, not parallel, up]
