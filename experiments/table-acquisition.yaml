name: table-acquisition
description: ZeroC's table of acquisition, with its baselines.
library: [concepts]
trials:
  - &letters
    task: acquire
    data: {file: zeroc/letter_acquire.jsonl, by: BabyARC}
    column: HD-Letter
    n: 120
    each:
      - - {label: ZeroC, published: {isomorphic: 72.7, edit distance: 0.5}}
        - {label: Statistics, rule: statistics, published: {isomorphic: 2.33, edit distance: 3.14}}
        - {label: exact, model: exact}
  - <<: *letters
    column: HD-Letter, joint with spare masks
    method: joint
    n: 45
    each:
      - - {label: ZeroC}
  - label: Mask R-CNN and a relation classifier
    column: HD-Letter
    task: quoted
    published: {isomorphic: 35.5, edit distance: 1.01}
