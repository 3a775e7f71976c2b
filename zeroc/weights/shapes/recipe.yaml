name: shapes
seed: 0
data:
  generator: shapes
  side: [20, 20]
  figures: [2, 4]
  colours: 2
  nested: 0.65
  fused: 0.6
vocabulary: [Rect, Eshape, inside, encloses, non_overlap, left_of, above, same_color, longer]
framing: {kind: grid, area: 320, side: null}
architecture:
  width: 64
  dilations: [1, 2, 1, 4, 1]
  pooling: true
  contact: 0
  relation_width: 96
sampling: {step_size: 50.0, noise: 0.1, steps: 4, local: false, chains: 16, rounds: 2, peel: 3, merge: 1.0, 
    doubtful: false}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0}
examples: 60000
validation: 2000
steps: 8000
batch: 16
chains: 4
loose: 256
replay: 0.2
learning_rate: 0.005
precision: bf16-mixed
right: 1.0
wrong: 1.0
checkpoint_every: 500
questions: null
