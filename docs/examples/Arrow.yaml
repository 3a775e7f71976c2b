name: Arrow
description: A shaft with two slanting barbs, which meet each other on it.
parts: {shaft: Line, one: Diagonal, other: Diagonal}
relations:
  - [one, touches, shaft]
  - [other, touches, shaft]
  - [one, touches, other]
