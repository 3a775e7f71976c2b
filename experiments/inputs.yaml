name: inputs
description: Reading ARC's 400 training tasks, a grid at a time and as pictures with cells of 12 to 32 pixels.
trials:
  - {label: A grid's background alone and in its task, task: backgrounds, n: 3436}
  - task: pictured
    n: 434
    each:
      - - {label: JPEG at quality 85, changes: [jpeg]}
        - {label: Resized, changes: [resized]}
        - {label: With a border, changes: [border]}
        - {label: With up to 5 pixels cut from each side, changes: [cut]}
        - {label: "Ruled, resized and JPEG", changes: [ruled, resized, jpeg]}
        - {label: "With a border, resized and JPEG", changes: [border, resized, jpeg]}
