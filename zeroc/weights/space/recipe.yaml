name: space
seed: 0
base: null
data:
  generator: space-pairs
  figures: [1, 5]
  kinds: [0.52, 0.11, 0.09, 0.28]
  size: [5.0, 24.0]
  radius: [0.1, 2.2]
  spacing: [0.22, 0.75]
  stubs: 0.25
  noisy: 0.25
  voxels: 0.2
vocabulary: [Line, Arc, Circle, Plate, horizontal, vertical, slanted, grounded, rising, falling, opens_up, 
    opens_down, opens_left, opens_right, loose, parallel, faces, perpendicular, meets, perp_edge, acute, 
    obtuse, ends_on, perp_mid, spans, crosses, touches, same_length, longer, centred_on, from_centre, inside, 
    encloses, non_overlap, left_of, above, higher, further_left]
computed: false
framing: {kind: space}
architecture:
  smooth: true
  seed_map: false
  proposer: false
  lanes: false
  width: 48
  dilations: [1]
  pooling: false
  contact: 0
  relation_width: 128
  coarse: 0
sampling: {step_size: 0.1, noise: 0.02, steps: 3, local: false, passes: 1, chains: 6, rounds: null, peel: 0, 
    merge: 0.6, doubtful: true}
composing: {chains: 32, steps: 12, step_size: 1.5, noise: 0.3, momentum: 0.3, per_object: null}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0, graded: 0.3, relation_graded: 2.0, relation_kl: 0.1, 
    relation_em: 0.1, margin: 0.0, completion: 1.0}
ranking: {}
examples: 1000
validation: 120
steps: 1700
batch: 12
chains: 1
sampled: 0.05
loose: 512
loose_parts: false
replay: 0.2
learning_rate: 0.006
precision: 32-true
right: 0.88
wrong: 0.7
slack: 0.12
leaning: {Line: 2.5, Arc: 0.5, Circle: 0.5, Plate: 1.0, vertical: 0.5, grounded: 0.7, loose: -1.6, spans: 1.0}
checkpoint_every: 100
questions: null
finding: null
coarse: null
