name: hierarchy
description: Concepts built from concepts.
library: [concepts]
trials:
  - label: HD-Concept classification
    task: classify
    model: shapes
    among: [RectE1a, RectE2a, RectE3a]
    data: {file: zeroc/concept_classify.jsonl, by: BabyARC}
    published: {accuracy: 70.5}
  - label: HD-Concept detection
    task: detect
    model: shapes
    data: {file: zeroc/concept_detect.jsonl, by: BabyARC}
    baselines: true
    published: {IoU: 84.7}
  - label: The same files as twelve lines, parts apart
    task: instances
    n: 100
    data: {generator: figures, concepts: [RectE1a, RectE2a, RectE3a], side: [24, 24], size: [9, 18], absent: 0.3}
  - {label: Three levels among the same parts wrongly arranged, task: instances, data: nested, n: 150}
