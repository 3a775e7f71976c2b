name: rules
description: Rules from marked objects and from counter-examples.
trials:
  - task: selection
    data: {file: arc/selection.jsonl, by: ARC-AGI}
    each:
      - [{label: Objects that an ARC task changes}, {label: "The same, with --upright", upright: true}]
  - {label: Random two-part rules from 30 and 30 scene graphs, task: scene-rules, scenes: clevr/val_scenes.json, n: 50}
  - {label: The same, task: scene-rules, n: 20}
  - {label: "The same, with a tenth of the attributes drawn again", task: scene-rules, misread: 0.1, n: 40}
  - label: CLEVR-Hans3 from pixels, in ten folds
    task: class-rules
    model: clevr
    data: {file: hans3/labels.jsonl, by: CLEVR-Hans3}
