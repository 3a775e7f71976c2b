name: cogent
description: Words learned under CoGenT's condition A, and tested on A and on B.
train:
  - like: clevr
    base: clevr
    data: cogent-a
    examples: 1000
    validation: 48
    questions: {steps: 1400, batch: 16, programs: 16, learning_rate: 0.004, lexicon: {colour_apart: true}}
    each:
      - - {name: apart}
        - {name: apart-left, questions: {operators: left}}
        - {name: together, questions: {lexicon: {colour_apart: false}}}
trials:
  - task: ask
    n: 100
    forced: true
    each:
      - - {label: Colour read apart from form, model: apart}
      - [{column: A, data: cogent-a, published: {accuracy: 99.6}}, {column: B, data: cogent-b, published: {accuracy: 78.8}}]
  - task: ask
    n: 100
    forced: true
    each:
      - - {label: "The same, with LEFT's operators", model: apart-left, operators: left}
      - [{column: A, data: cogent-a, published: {accuracy: 99.5}}, {column: B, data: cogent-b, published: {accuracy: 76.2}}]
  - task: ask
    n: 100
    forced: true
    each:
      - - {label: "One reader for every word, as in the paper", model: together}
      - [{column: A, data: cogent-a, published: {accuracy: 99.6}}, {column: B, data: cogent-b, published: {accuracy: 78.8}}]
