name: detection
description: Zero-shot detection and classification on grids, from concept files.
library: [concepts]
trials:
  - label: HD-Letter classification
    task: classify
    among: [Eshape, Fshape, Ashape]
    data: {file: zeroc/letter_classify.jsonl, by: BabyARC}
    n: 400
    published: {accuracy: 84.5}
  - label: HD-Letter detection, the paper's sizes
    task: detect
    data: &detect {file: zeroc/letter_detect_paper.jsonl, by: BabyARC}
    n: 300
    baselines: true
    published: {IoU: 72.5}
  - {label: The same, task: detect, data: *detect, n: 100, method: joint, published: {IoU: 72.5}}
  - {label: The same, task: detect, data: *detect, n: 300, model: exact}
  - label: HD-Letter detection, all sizes
    task: detect
    data: {file: zeroc/letter_detect_wide.jsonl, by: BabyARC}
    n: 300
  - label: Real ARC grids
    task: instances
    data: {file: arc/cases.jsonl, by: ARC-AGI}
  - {label: Letters among distractors, task: detect, data: letters}
  - {label: New concepts of 5-7 lines among look-alikes, task: instances, data: look-alikes, n: 300}
