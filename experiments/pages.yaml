name: pages
description: Whole pages, under default options. No model has trained on one.
library: [concepts]
trials:
  - &molecules
    label: Molecules, the exact number of rings
    task: tally
    model: sketch
    concept: SixRing
    key: rings
    tests: {path: pages/molecules/labels.jsonl, by: CLEF-IP}
  - {<<: *molecules, label: "The same, from a file of six named lines", concept: SixLines}
  - &flowcharts {label: Flowcharts, task: diagrams, data: {file: pages/flowcharts/labels.jsonl, by: Graphviz}}
  - {<<: *flowcharts, label: The first three of them, n: 3}
  - {<<: *flowcharts, label: The same as SVG, n: 3, suffix: .svg}
  - {<<: *flowcharts, label: The same as PDF, n: 3, suffix: .pdf}
  - label: Circuits, each symbol from one picture
    task: symbols
    legend: pages/symbols
    data: {file: pages/circuits/labels.jsonl, by: schemdraw}
  - {label: Processes drawn by hand, task: diagrams, data: {file: pages/processes/labels.jsonl, by: hdBPMN}}
  - task: diagrams
    n: 20
    each:
      - - {label: "Our pages, ruled", data: {generator: pages, by_hand: 0, photographed: 0}}
        - {label: "Our pages, by hand", data: {generator: pages, by_hand: 1, photographed: 0}}
        - {label: "Our pages, photographed", data: {generator: pages, by_hand: 0.5, photographed: 1}}
  - {label: "Filled, touching, linked, thin, rounded and dashed shapes", task: plain-shapes}
  - {label: The same shapes, task: plain-shapes, model: diagram}
