name: table-energies-acquisition
description: The same ablations of training, in acquisition.
library: [concepts]
train: models/ablated.yaml
trials:
  - task: acquire
    method: langevin
    data: {file: zeroc/letter_acquire.jsonl, by: BabyARC}
    column: HD-Letter, langevin
    n: 102
    relations: [parallel, perp_edge, ends_on]
    truth: null
    each:
      - - {label: Short recipe, model: short, published: {isomorphic: 72.7, edit distance: 0.5}}
        - {label: Without pos-std, model: short-pos-std, published: {isomorphic: 55.2, edit distance: 1.57}}
        - {label: Without neg, model: short-neg, published: {isomorphic: 53.5, edit distance: 0.99}}
        - {label: Without em, model: short-em, published: {isomorphic: 50.7, edit distance: 1.58}}
        - {label: Without all three, model: short-improved, published: {isomorphic: 11.5, edit distance: 2.0}}
        - {label: Without graded negatives, model: short-graded}
