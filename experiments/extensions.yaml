name: extensions
description: CLEVR Ref, Puzzle and RPM, with no further training.
train: models/operators.yaml
trials:
  - label: The shipped model
    n: 100
    data: {width: 384}
    each:
      - - {column: Ref, task: ref, published: {accuracy: 100}}
        - {column: Puzzle, task: puzzle, data: {objects: [8, 10]}, published: {accuracy: 95}}
        - {column: RPM, task: rpm, published: {accuracy: 100}}
  - n: 50
    data: {width: 384}
    each:
      - [{label: Trained briefly on CoGenT A, model: apart}, {label: "The same, with LEFT's operators", model: apart-left, operators: left}]
      - [{column: Ref, task: ref}, {column: Puzzle, task: puzzle, data: {objects: [8, 10]}}, {column: RPM, task: rpm}]
