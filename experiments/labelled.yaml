name: labelled
description: A model trained on a COCO folder of flat shapes, and written concepts on Kandinsky patterns.
library: [concepts]
labelled:
  - {name: flat, data: flat, n: 300}
trials:
  - task: patterns
    model: flat
    data: {file: kandinsky/labels.jsonl, by: Müller and Holzinger}
    each:
      - - {label: Two pairs, concept: TwoPairs, data: {where: {pattern: twopairs}}}
        - {label: Three pairs, concept: ThreePairs, data: {where: {pattern: threepairs}}}
        - {label: Nine circles, concept: NineCircles, data: {where: {pattern: nine-circles}}}
