name: reascan
description: ReaSCAN's commands, from their text and the world's pixels to their object.
train:
  - {like: reascan, name: reascan-left, base: reascan, questions: {operators: left}}
trials:
  - task: ground
    forced: true
    each:
      - - {label: "ReaSCAN's generator: A1", data: &theirs {file: reascan/generated.json, by: ReaSCAN, split: a1}}
        - {label: "ReaSCAN's generator: A2", data: {<<: *theirs, split: a2}}
        - {label: "ReaSCAN's generator: A3", data: {<<: *theirs, split: a3}}
        - {label: "ReaSCAN's generator: B2", data: {<<: *theirs, split: b2}}
        - {label: "ReaSCAN's generator: C1", data: {<<: *theirs, split: c1}}
        - {label: "ReaSCAN's generator: C2", data: {<<: *theirs, split: c2}}
        - {label: ReaSCAN's released examples, data: {file: reascan/released.json, by: ReaSCAN}, n: 1356}
      - [{column: NeSyCoCo's operators}, {column: LEFT's operators, model: reascan-left, operators: left}]
  - task: ground
    forced: true
    data: {generator: reascan}
    column: NeSyCoCo's operators
    each:
      - - {label: "Our generator: A1", data: {split: A1}, published: {accuracy: 99.1}}
        - {label: "Our generator: A2", data: {split: A2}, published: {accuracy: 94.1}}
        - {label: "Our generator: A3", data: {split: A3}, published: {accuracy: 98.5}}
        - {label: "Our generator: B1", data: {split: B1}, published: {accuracy: 98.9}}
        - {label: "Our generator: B2", data: {split: B2}, published: {accuracy: 98.7}}
        - {label: "Our generator: C1", data: {split: C1}, published: {accuracy: 96.8}}
        - {label: "Our generator: C2", data: {split: C2}, published: {accuracy: 95.9}}
  - task: ground
    forced: true
    data: {generator: reascan}
    column: LEFT's operators
    model: reascan-left
    operators: left
    each:
      - - {label: "Our generator: A1", data: {split: A1}, published: {accuracy: 97.8}}
        - {label: "Our generator: A2", data: {split: A2}, published: {accuracy: 80.3}}
        - {label: "Our generator: A3", data: {split: A3}, published: {accuracy: 95.5}}
        - {label: "Our generator: B1", data: {split: B1}, published: {accuracy: 93.0}}
        - {label: "Our generator: B2", data: {split: B2}, published: {accuracy: 95.8}}
        - {label: "Our generator: C1", data: {split: C1}, published: {accuracy: 92.2}}
        - {label: "Our generator: C2", data: {split: C2}, published: {accuracy: 91.5}}
