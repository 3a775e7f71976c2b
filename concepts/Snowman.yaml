format: 2
name: Snowman
description: A head on a larger body, and perhaps a third ball under that.
parts:
  head: Circle
  body: Circle
  base: {is: Circle, count: 0-1}
relations:
  - [head, touches, body]
  - [head, not inside, body]
  - [body, not inside, head]
  - [head, not longer, body]
  - [base, touches, body]
  - [base, not touches, head]
