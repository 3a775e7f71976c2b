name: reascan
seed: 0
base: null
data:
  generator: reascan
  split: train
  objects: [3, 18]
  boxes: [0, 4]
vocabulary: [object, red, blue, green, yellow, circle, square, cylinder, box, same_row, same_col, same_color, 
    same_shape, same_size, inside, smaller]
framing: {kind: scene, area: 320, extent: 28, side: 144}
architecture:
  width: 32
  dilations: [1, 2]
  pooling: false
  contact: 0
  relation_width: 96
sampling: {step_size: 50.0, noise: 0.1, steps: 4, local: true, chains: 48, rounds: 3, peel: 0, merge: 0.8, 
    doubtful: false}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0}
examples: 3000
validation: 120
steps: 700
batch: 16
chains: 3
loose: 0
replay: 0.2
learning_rate: 0.005
precision: bf16-mixed
right: 0.95
wrong: 0.9
checkpoint_every: 500
questions:
  lexicon: {source: sentence-transformers/all-MiniLM-L6-v2, size: 384, glossary: false, colour_apart: false}
  operators: nesycoco
  steps: 1200
  batch: 8
  programs: 24
  learning_rate: 0.004
  real: null
