format: 1
name: RedContact
description: A red object, and an object that touches it.
parts: {red: [object, red], other: object}
relations:
  - [other, touches, red]
