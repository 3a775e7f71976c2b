name: series
description: >-
  Chains and rings. Each image has a figure of some number of lines, at any turn, beside one that is not the concept.
  It is right if the figure is the only instance, and the members are its lines in order.
library: [concepts]
trials:
  - task: series
    model: sketch
    n: 150
    each:
      - - {label: Drawn polygons of 3 to 7 sides, concept: Polygon, figure: polygon, lines: [3, 7]}
        - {label: Drawn zigzags of 3 to 9 lines, concept: Zigzag, figure: zigzag, lines: [3, 9]}
        - {label: Drawn stairs of 3 to 9 lines, concept: Stairs, figure: stairs, lines: [3, 9]}
        - {label: Drawn outlines of stars of 4 to 6 points, concept: Star, figure: star, lines: [8, 13], n: 60}
        - {label: Drawn stars of 5 or 7 lines that cross, concept: Star, figure: pentagram, lines: [4, 7], n: 60}
  - task: series
    cells: true
    n: 150
    each:
      - - {label: Polygons of 4 to 40 sides on grids, concept: Polygon, figure: skyline, lines: [4, 41]}
        - {label: Zigzags of 3 to 40 lines on grids, concept: Zigzag, figure: stairs, lines: [3, 40]}
        - {label: Stairs of 3 to 40 lines on grids, concept: Stairs, figure: stairs, lines: [3, 40]}
