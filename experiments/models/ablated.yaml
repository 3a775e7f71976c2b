# The recipes of grid and shapes, shortened alike, each with terms of the objective left out.
train:
  - like: grid
    seeds: 3
    steps: 600
    batch: 12
    learning_rate: 0.008
    examples: 1500
    validation: 160
    loose: 256
    each:
      - - {name: lines}
        - {name: lines-pos-std, weights: &pos_std {pos_std: 0, relation_pos_std: 0}}
        - {name: lines-neg, weights: &neg {neg: 0, relation_neg: 0}}
        - {name: lines-em, weights: &em {em: 0}}
        - {name: lines-improved, weights: &improved {<<: [*pos_std, *neg, *em]}}
        - {name: lines-step, weights: &step {step: 0}}
  - like: shapes
    steps: 450
    batch: 12
    examples: 3000
    validation: 160
    each:
      - - {name: outlines}
        - {name: outlines-pos-std, weights: *pos_std}
        - {name: outlines-neg, weights: *neg}
        - {name: outlines-em, weights: *em}
        - {name: outlines-improved, weights: *improved}
        - {name: outlines-step, weights: *step}
