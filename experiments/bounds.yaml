name: bounds
description: >-
  Angles and ratios in where lines. Each drawing, at any turn and size, meets one bound by 6 degrees or by 15%, and misses another by as much.
  It is right if the first file is present and the second is absent.
trials:
  - task: bounds
    n: 150
    each:
      - - {label: Two lines that meet at 25 to 140 degrees, figure: corner}
        - {label: Two lines that stand apart, figure: apart}
        - {label: Triangles, figure: triangle}
      - - {column: Ruled, tremor: 0}
        - {column: With a tremor, tremor: 0.6}
