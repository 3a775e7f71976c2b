name: objects
description: Objects and counted parts, on the 1,302 training inputs of ARC's 400 training tasks, and on ladders.
library: [concepts]
trials:
  - {label: Every object, task: naming, n: 1302}
  - task: random-concepts
    n: 434
    each:
      - - {label: Random concepts of one part, parts: 1}
        - {label: Of two parts, parts: 2}
        - {label: Of a part and a counted part, parts: 1, counted: 1}
  - {label: One Ladder file with 2 to 20 rungs among combs, task: ladders}
  - task: timed
    n: 1302
    each:
      - - {label: Time for a red object that touches another, concept: RedContact}
        - {label: Time for Twins, concept: Twins}
        - {label: Time for Lshape, concept: Lshape}
