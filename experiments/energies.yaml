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
