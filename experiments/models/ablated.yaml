# The recipe of contrastive, shortened, with terms of the objective left out.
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
