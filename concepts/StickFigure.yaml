format: 2
name: StickFigure
description: A head on a body, with two legs, and arms that cross the body or start on it.
parts:
  head: Circle
  body: Line
  left_leg: Line
  right_leg: Line
  arms: {is: Line, count: 1-2}
relations:
  - [body, ends_on, head]
  - [left_leg, meets, body]
  - [right_leg, meets, body]
  - [left_leg, meets, right_leg]
  - [arms, crosses or ends_on, body]
