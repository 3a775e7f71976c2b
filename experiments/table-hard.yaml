name: table-hard
description: Detection among the same parts wrongly arranged, where trivial rules fail.
library: [concepts]
trials:
  - task: detect
    presence: false
    sole: true
    each:
      - - {column: Letters, data: hard-letters, n: 150}
        - {column: "Letters, joint", data: hard-letters, n: 15, method: joint}
        - {column: RectE concepts, data: hard-concepts, n: 50, model: shapes}
      - - {label: ZeroC}
        - {label: Without relation energies, without: relations}
        - {label: Without the composed energy, without: composition}
  - task: detect
    presence: false
    sole: true
    each:
      - [{column: Letters, data: hard-letters, n: 150}, {column: RectE concepts, data: hard-concepts, n: 50}]
      - - {label: Statistics, rule: statistics}
        - {label: Heuristics, rule: heuristics}
        - {label: All foreground, rule: all foreground}
        - {label: Largest component, rule: largest component}
        - {label: exact, model: exact}
