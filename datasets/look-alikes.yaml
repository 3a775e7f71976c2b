# Concepts of 5-7 lines among spoiled copies. Needs --library experiments/concepts. See README.md.
generator: figures
concepts: [Ladder, Comb, Spiral, Window, Aerial]
side: [22, 30]
size: [7, 16]
colours: 9
distractors: [2, 4]
among: [look-alike]
absent: 0.25
