name: regularities
description: Acquiring sizes, chains, rings and angles; and drawing concepts that state them.
library: [concepts]
trials:
  - {label: "Objects of 2 to 10 cells, from three marked grids", task: sized, n: 100}
  - task: generalised
    n: 30
    each:
      - - {label: "Zigzags of 4, 5 and 7 lines, then 9", figure: zigzag, shown: [4, 5, 7], tested: 9}
        - {label: "Stairs of 4, 5 and 7 lines, then 6", figure: stairs, shown: [4, 5, 7], tested: 6}
        - {label: "Polygons of 3, 4 and 6 sides, then 5", figure: polygon, shown: [3, 4, 6], tested: 5}
        - {label: "One star of five points, then another", figure: star, shown: [10], tested: 10}
  - label: Six concepts drawn on grids
    task: redrawn
    model: exact
    data: {generator: figures, side: [24, 24]}
    concepts: [Polygon, Square, Zigzag, Stairs, Hook, Sign]
    n: 60
  - label: Six concepts drawn by a steady pen
    task: redrawn
    model: sketch
    data: {generator: doodles, untidy: [0.1, 0.4], side: [160, 240]}
    concepts: [Polygon, Square, Star, Hook, Sign, Comet]
    n: 36
