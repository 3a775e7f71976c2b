name: table-detection
description: ZeroC's table of detection, with its ablations of inference and its baselines.
library: [concepts]
trials:
  - &letters
    task: detect
    presence: false
    data: {file: zeroc/letter_detect_paper.jsonl, by: BabyARC}
    column: HD-Letter
    n: 120
    each:
      - - {label: ZeroC, model: grid, published: {IoU: 72.5}}
        - {label: Without relation energies, model: grid, without: relations, published: {IoU: 45.3}}
        - {label: Without the composed energy, model: grid, without: composition, published: {IoU: 67.7}}
        - {label: Statistics, rule: statistics, published: {IoU: 5.69}}
        - {label: Heuristics, rule: heuristics, published: {IoU: 42.3}}
        - {label: All foreground, rule: all foreground}
        - {label: Largest component, rule: largest component}
        - {label: exact, model: exact}
  - <<: *letters
    column: HD-Letter, joint
    method: joint
    n: 24
    each:
      - - {label: ZeroC, model: grid}
        - {label: Without relation energies, model: grid, without: relations}
        - {label: Without the composed energy, model: grid, without: composition}
  - &outlines
    task: detect
    presence: false
    data: {file: zeroc/concept_detect.jsonl, by: BabyARC}
    column: HD-Concept
    n: 50
    each:
      - - {label: ZeroC, model: shapes, published: {IoU: 84.7}}
        - {label: Without relation energies, model: shapes, without: relations, published: {IoU: 84.3}}
        - {label: Without the composed energy, model: shapes, without: composition, published: {IoU: 78.4}}
        - {label: Statistics, rule: statistics, published: {IoU: 12.6}}
        - {label: Heuristics, rule: heuristics, published: {IoU: 29.2}}
        - {label: All foreground, rule: all foreground}
        - {label: Largest component, rule: largest component}
        - {label: exact, model: exact}
  - <<: *outlines
    column: HD-Concept, joint
    method: joint
    n: 20
    each:
      - - {label: ZeroC, model: shapes}
        - {label: Without relation energies, model: shapes, without: relations}
        - {label: Without the composed energy, model: shapes, without: composition}
