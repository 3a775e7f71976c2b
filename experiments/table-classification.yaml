name: table-classification
description: ZeroC's table of classification, with its ablations of inference and its baselines.
library: [concepts]
trials:
  - &letters
    task: classify
    among: [Eshape, Fshape, Ashape]
    data: {file: zeroc/letter_classify.jsonl, by: BabyARC}
    column: HD-Letter
    n: 120
    each:
      - - {label: ZeroC, model: grid, published: {accuracy: 84.5}}
        - {label: Without relation energies, model: grid, without: relations, published: {accuracy: 62.5}}
        - {label: Without the composed energy, model: grid, without: composition, published: {accuracy: 67.0}}
        - {label: Statistics, rule: statistics, published: {accuracy: 46.5}}
        - {label: exact, model: exact}
  - <<: *letters
    column: HD-Letter, joint
    method: joint
    n: 18
    each:
      - - {label: ZeroC, model: grid}
        - {label: Without relation energies, model: grid, without: relations}
        - {label: Without the composed energy, model: grid, without: composition}
  - &outlines
    task: classify
    among: [RectE1a, RectE2a, RectE3a]
    data: {file: zeroc/concept_classify.jsonl, by: BabyARC}
    column: HD-Concept
    n: 50
    each:
      - - {label: ZeroC, model: shapes, published: {accuracy: 70.5}}
        - {label: Without relation energies, model: shapes, without: relations, published: {accuracy: 32.5}}
        - {label: Without the composed energy, model: shapes, without: composition, published: {accuracy: 55.0}}
        - {label: Statistics, rule: statistics, published: {accuracy: 53.5}}
        - {label: exact, model: exact}
  - <<: *outlines
    column: HD-Concept, joint
    method: joint
    n: 18
    each:
      - - {label: ZeroC, model: shapes}
        - {label: Without relation energies, model: shapes, without: relations}
        - {label: Without the composed energy, model: shapes, without: composition}
  - {label: CADA-VAE, column: HD-Letter, task: quoted, published: {accuracy: 18.0}}
  - {label: CADA-VAE, column: HD-Concept, task: quoted, published: {accuracy: 66.0}}
