name: table-detection
description: ZeroC's table of detection, with its ablations and baselines.
library: [concepts]
train: models/ablated.yaml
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
        - {label: Short recipe, model: lines}
        - {label: "Short, without pos-std", model: lines-pos-std, published: {IoU: 76.1}}
        - {label: "Short, without neg", model: lines-neg, published: {IoU: 60.0}}
        - {label: "Short, without em", model: lines-em, published: {IoU: 68.0}}
        - {label: "Short, improved loss alone", model: lines-improved, published: {IoU: 49.1}}
        - {label: "Short, without the step term", model: lines-step}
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
        - {label: Short recipe, model: lines}
        - {label: "Short, without pos-std", model: lines-pos-std}
        - {label: "Short, without neg", model: lines-neg}
        - {label: "Short, without em", model: lines-em}
        - {label: "Short, improved loss alone", model: lines-improved}
        - {label: "Short, without the step term", model: lines-step}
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
        - {label: Short recipe, model: outlines}
        - {label: "Short, without pos-std", model: outlines-pos-std, published: {IoU: 81.5}}
        - {label: "Short, without neg", model: outlines-neg, published: {IoU: 84.2}}
        - {label: "Short, without em", model: outlines-em, published: {IoU: 86.0}}
        - {label: "Short, improved loss alone", model: outlines-improved, published: {IoU: 81.7}}
        - {label: "Short, without the step term", model: outlines-step}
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
        - {label: Short recipe, model: outlines}
        - {label: "Short, without pos-std", model: outlines-pos-std}
        - {label: "Short, without neg", model: outlines-neg}
        - {label: "Short, without em", model: outlines-em}
        - {label: "Short, improved loss alone", model: outlines-improved}
        - {label: "Short, without the step term", model: outlines-step}
