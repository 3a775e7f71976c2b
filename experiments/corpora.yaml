name: corpora
description: Mining corpora, and describing any grid.
trials:
  - {label: Mining ARC's 400 training tasks, task: mined}
  - {label: Six figures planted in 120 grids, task: planted, n: 10}
  - {label: A concept from one ARC grid, task: described, n: 217}
