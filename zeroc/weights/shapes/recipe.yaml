name: shapes
seed: 0
base: null
data:
  generator: shapes
  side: [20, 20]
  figures: [2, 4]
  colours: 2
  nested: 0.65
  fused: 0.6
  solid: 0.25
  uneven: 0.35
vocabulary: [Rect, Eshape, inside, encloses, non_overlap, left_of, above, same_color, longer]
computed: false
framing: {kind: grid, corners: false}
architecture:
  smooth: true
  seed_map: false
  proposer: true
  lanes: true
  width: 48
  dilations: [1, 2, 1, 4, 1]
  pooling: true
  contact: 0
  relation_width: 96
sampling: {step_size: 3.0, noise: 0.0, steps: 3, local: false, passes: 3, chains: 16, rounds: 2, peel: 3, 
    merge: 1.0, doubtful: false}
composing: {chains: 32, steps: 40, step_size: 2.0, noise: 0.1}
weights: {contrast: 0.15, kl: 0.05, pos_std: 0.1, em: 0.02, neg: 0.15, step: 0.0, seed: 1.0, relation_contrast: 
    0.15, relation_pos_std: 0.1, relation_neg: 0.05, graded: 2.0, relation_graded: 2.0, relation_kl: 0.05, 
    relation_em: 0.02, margin: 2.0, completion: 1.0}
examples: 50000
validation: 1500
steps: 8000
batch: 14
chains: 3
sampled: 0.15
loose: 128
loose_parts: false
replay: 0.2
learning_rate: 0.005
precision: 32-true
right: 1.0
wrong: 1.0
checkpoint_every: 500
questions: null
