name: table-energies
description: ZeroC's ablations on a short recipe of contrastive, under the paper's own inference.
train: models/ablated.yaml
trials:
  - task: detect
    method: langevin
    presence: false
    data: {file: zeroc/letter_detect_paper.jsonl, by: BabyARC}
    column: HD-Letter, langevin
    n: 102
    each:
      - - {label: Short recipe, model: short, published: {IoU: 72.5}}
        - {label: Without relation energies, model: short, without: relations, published: {IoU: 45.3}}
        - {label: Without the composed energy, model: short, without: composition, published: {IoU: 67.7}}
        - {label: Without pos-std, model: short-pos-std, published: {IoU: 76.1}}
        - {label: Without neg, model: short-neg, published: {IoU: 60.0}}
        - {label: Without em, model: short-em, published: {IoU: 68.0}}
        - {label: Without all three, model: short-improved, published: {IoU: 49.1}}
        - {label: Without graded negatives, model: short-graded}
