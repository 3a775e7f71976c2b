format: 3
name: Cabinet
description: A case of upright panels, with a top, a floor or shelves, and nothing over it.
parts:
  top: [Plate, horizontal]
  back: [Plate, vertical]
  sides: {is: [Plate, vertical], count: 2+}
  shelves: {is: [Plate or Line, horizontal], count: 1+}
  panels: {is: [Plate, not horizontal], count: 0+}
  rails: {is: Line or Arc or Circle, count: 0+}
  over: {is: Plate, count: 0}
relations:
  - [sides, perpendicular, back]
  - [top, higher, back]
  - [over, higher, top]
where:
  - area(back) > area(top) / 2  # An apron under a table is no wall.
