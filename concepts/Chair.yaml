format: 2
name: Chair
description: A seat that is held off the floor, and a back that rises from it, with no shelf overhead.
parts:
  seat: [Plate, horizontal, not grounded]
  back: {is: [Plate or Line, not horizontal], count: 1+}
  legs: {is: [Line or Plate, grounded], count: 1+}
  frame: {is: Line or Arc or Circle or Plate, count: 0+}
  overhead: {is: [Plate, horizontal], count: 0}
relations:
  - [back, higher, seat]
  - [overhead, above, seat]
