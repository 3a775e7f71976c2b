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
computed: false
framing: {kind: tileworld.placed, side: 144}
architecture:
  smooth: true
  seed_map: false
  proposer: false
  lanes: false
  width: 32
  dilations: [1, 2]
  pooling: false
  contact: 0
  relation_width: 96
sampling: {step_size: 1.0, noise: 0.02, steps: 3, local: false, passes: 1, chains: 6, rounds: null, peel: 0, 
    merge: 0.8, doubtful: false}
composing: {chains: 32, steps: 40, step_size: 2.0, noise: 0.1}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0, graded: 0.1, relation_graded: 2.0, relation_kl: 0.1, 
    relation_em: 0.1, margin: 0.0, completion: 1.0}
examples: 3000
validation: 120
steps: 3000
batch: 4
chains: 1
sampled: 0.1
loose: 512
loose_parts: false
replay: 0.2
learning_rate: 0.004
precision: bf16-mixed
right: 0.95
wrong: 0.8
slack: null
leaning: {}
checkpoint_every: 500
questions:
  lexicon: {source: sentence-transformers/all-MiniLM-L6-v2, size: 384, glossary: false, colour_apart: false}
  operators: nesycoco
  steps: 1200
  batch: 8
  programs: 24
  learning_rate: 0.004
  real: null
finding: null
