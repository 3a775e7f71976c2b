# Three-level concepts, and their parts wrongly arranged. Needs --library experiments/concepts. See README.md.
generator: figures
concepts: [Gallery, Vault, Signpost]
side: [30, 30]
size: [12, 22]
colours: 9
distractors: [0, 1]
among: [look-alike]
absent: 0.35
