name: learning
description: A new primitive from ten masks, found in 200 new grids. Each example is one whole teaching.
trials:
  - task: learn
    n: 1
    each:
      - - {label: Diagonal, data: {kind: Diagonal}, n: 2}
        - {label: Diamond, data: {kind: Diamond}}
        - {label: Wedge, data: {kind: Wedge}}
        - {label: Stairs, data: {kind: Stairs}}
