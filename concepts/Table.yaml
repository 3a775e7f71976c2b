format: 2
name: Table
description: A level top that is held off the floor, with nothing over it. It is longer than any panel, and no cabinet.
parts:
  top: [Plate, horizontal, not grounded]
  legs: {is: [Line or Plate, grounded], count: 1+}
  rails: {is: Line or Arc or Circle, count: 0+}
  boards: {is: Plate, count: 0+}
  over: {is: Line or Plate, count: 0}
  walls: {is: [Plate, vertical], count: 0}
  case: {is: Cabinet, count: 0}
relations:
  - [over, higher, top]
  - [walls, longer, top]
