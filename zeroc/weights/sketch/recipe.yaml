name: sketch
seed: 0
base: null
data:
  generator: stroke-pairs
  figures: [1, 3]
  kinds: [0.58, 0.26, 0.16]
  size: [3.2, 50.0]
  pen: [0.5, 3.2]
  weight: [1.5, 7.5]
  printed: 0.2
  untidy: [0.15, 1.4]
  zoom: [0.9, 3.5]
  scribbles: 0.35
  blots: 0.6
  noise: [0.0, 10.0]
  tolerances:
    share: 0.21
    reach: [1.7, 5.5]
    angle: 22.0
    tilt: 18.0
    corner: 10.0
    length: 0.22
vocabulary: [Line, Arc, Circle, horizontal, vertical, slanted, rising, falling, opens_up, opens_down, 
    opens_left, opens_right, loose, parallel, faces, perpendicular, meets, perp_edge, acute, obtuse, ends_on, 
    perp_mid, spans, crosses, touches, same_length, longer, centred_on, from_centre, inside, encloses, 
    non_overlap, left_of, above, higher, further_left]
computed: true
framing: {kind: linework, extent: 32, constructed: false, branching: false}
architecture:
  smooth: true
  seed_map: false
  proposer: false
  lanes: false
  width: 64
  dilations: [1]
  pooling: false
  contact: 0
  relation_width: 128
  coarse: 32
sampling: {step_size: 0.1, noise: 0.02, steps: 3, local: false, passes: 1, chains: 6, rounds: null, peel: 0, 
    merge: 0.6, doubtful: true}
composing: {chains: 32, steps: 12, step_size: 1.5, noise: 0.4, momentum: 0.3}
weights: {contrast: 1.0, kl: 0.1, pos_std: 0.1, em: 0.1, neg: 0.5, step: 1.0, seed: 1.0, relation_contrast: 
    1.0, relation_pos_std: 0.1, relation_neg: 1.0, graded: 0.3, relation_graded: 2.0, relation_kl: 0.1, 
    relation_em: 0.1, margin: 0.0, completion: 1.0}
examples: 14000
validation: 600
steps: 10000
batch: 16
chains: 1
sampled: 0.2
loose: 512
loose_parts: false
replay: 0.2
learning_rate: 0.004
precision: 32-true
right: 0.93
wrong: 0.85
slack: 0.12
leaning: {Line: 1.2, Arc: 1.2, Circle: 0.6, ends_on: 1.2, spans: 1.8, perp_edge: 0.8, perp_mid: 1.2, touches: 
    0.5}
checkpoint_every: 500
questions: null
coarse: {examples: 4000, length: 0.25}
