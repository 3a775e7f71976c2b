name: energies
description: Whether the energies have a slope, whether relations steer, and the paper's inference.
library: [concepts]
trials:
  - &letters
    task: slope
    data: {file: zeroc/letter_detect_paper.jsonl, by: BabyARC}
    label: From a stub to the whole line
    each:
      - [{model: contrastive, n: 300}, {model: grid, n: 300}]
  - <<: *letters
    task: steering
    label: One line held
    each:
      - [{model: contrastive, n: 100}, {model: grid, n: 100}]
  - <<: *letters
    task: detect
    label: HD-Letter detection
    model: contrastive
    published: {IoU: 72.5}
    each:
      - [{n: 300}, {n: 150, method: langevin}, {n: 150, method: langevin, model: grid}]
  - label: An E, an F or an A, whichever is shown
    task: instances
    method: langevin
    data: {file: zeroc/letter_detect_paper.jsonl, by: BabyARC}
    among: [Eshape, Fshape, Ashape]
    n: 240
  - {label: Real ARC grids, task: instances, method: langevin, data: {file: arc/cases.jsonl, by: ARC-AGI}}
