name: table-energies
description: ZeroC's ablations on a short recipe of contrastive, under the paper's own inference.
train:
  - like: contrastive
    seeds: 3
    steps: 200
    batch: 8
    examples: 400
    validation: 48
    loose: 32
    vocabulary: [Line, parallel, faces, perp_edge, ends_on]
    each:
      - - {name: short}
        - {name: short-pos-std, weights: &pos_std {pos_std: 0, relation_pos_std: 0}}
        - {name: short-neg, weights: &neg {neg: 0, relation_neg: 0}}
        - {name: short-em, weights: &em {em: 0, relation_em: 0}}
        - {name: short-improved, weights: {<<: [*pos_std, *neg, *em]}}
        - {name: short-graded, weights: {graded: 0, relation_graded: 0}}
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
