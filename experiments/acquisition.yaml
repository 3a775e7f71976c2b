name: acquisition
description: Acquiring concepts from one example.
library: [concepts]
trials:
  - label: HD-Letter acquisition
    task: acquire
    data: &letters {file: zeroc/letter_acquire.jsonl, by: BabyARC}
    published: &paper {isomorphic: 72.7, edit distance: 0.5}
  - {label: The same, task: acquire, data: *letters, method: joint, published: *paper}
  - {label: "Random figures of 3-7 lines, acquired and then detected", task: one-shot, n: 300}
