name: table-classification
description: ZeroC's table of classification, with its ablations and baselines.
library: [concepts]
train: models/ablated.yaml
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
        - {label: Short recipe, model: lines}
        - {label: "Short, without pos-std", model: lines-pos-std, published: {accuracy: 43.6}}
        - {label: "Short, without neg", model: lines-neg, published: {accuracy: 64.5}}
        - {label: "Short, without em", model: lines-em, published: {accuracy: 81.5}}
        - {label: "Short, improved loss alone", model: lines-improved, published: {accuracy: 27.5}}
        - {label: "Short, without the step term", model: lines-step}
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
        - {label: Short recipe, model: lines}
        - {label: "Short, without pos-std", model: lines-pos-std}
        - {label: "Short, without neg", model: lines-neg}
        - {label: "Short, without em", model: lines-em}
        - {label: "Short, improved loss alone", model: lines-improved}
        - {label: "Short, without the step term", model: lines-step}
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
        - {label: Short recipe, model: outlines}
        - {label: "Short, without pos-std", model: outlines-pos-std, published: {accuracy: 65.5}}
        - {label: "Short, without neg", model: outlines-neg, published: {accuracy: 59.0}}
        - {label: "Short, without em", model: outlines-em, published: {accuracy: 61.0}}
        - {label: "Short, improved loss alone", model: outlines-improved, published: {accuracy: 55.5}}
        - {label: "Short, without the step term", model: outlines-step}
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
        - {label: Short recipe, model: outlines}
        - {label: "Short, without pos-std", model: outlines-pos-std}
        - {label: "Short, without neg", model: outlines-neg}
        - {label: "Short, without em", model: outlines-em}
        - {label: "Short, improved loss alone", model: outlines-improved}
        - {label: "Short, without the step term", model: outlines-step}
  - {label: CADA-VAE, column: HD-Letter, task: quoted, published: {accuracy: 18.0}}
  - {label: CADA-VAE, column: HD-Concept, task: quoted, published: {accuracy: 66.0}}
