name: table-acquisition
description: ZeroC's table of acquisition, with its ablations and baselines.
library: [concepts]
train: models/ablated.yaml
trials:
  - &letters
    task: acquire
    data: {file: zeroc/letter_acquire.jsonl, by: BabyARC}
    column: HD-Letter
    n: 120
    each:
      - - {label: ZeroC, published: {isomorphic: 72.7, edit distance: 0.5}}
        - {label: Short recipe, model: lines}
        - {label: "Short, without pos-std", model: lines-pos-std, published: {isomorphic: 55.2, edit distance: 1.57}}
        - {label: "Short, without neg", model: lines-neg, published: {isomorphic: 53.5, edit distance: 0.99}}
        - {label: "Short, without em", model: lines-em, published: {isomorphic: 50.7, edit distance: 1.58}}
        - {label: "Short, improved loss alone", model: lines-improved, published: {isomorphic: 11.5, edit distance: 2.0}}
        - {label: "Short, without the step term", model: lines-step}
        - {label: Statistics, rule: statistics, published: {isomorphic: 2.33, edit distance: 3.14}}
        - {label: exact, model: exact}
  - <<: *letters
    column: HD-Letter, joint with spare masks
    method: joint
    n: 45
    each:
      - - {label: ZeroC}
        - {label: Short recipe, model: lines}
        - {label: "Short, without pos-std", model: lines-pos-std}
        - {label: "Short, without neg", model: lines-neg}
        - {label: "Short, without em", model: lines-em}
        - {label: "Short, improved loss alone", model: lines-improved}
        - {label: "Short, without the step term", model: lines-step}
  - label: Mask R-CNN and a relation classifier
    column: HD-Letter
    task: quoted
    published: {isomorphic: 35.5, edit distance: 1.01}
