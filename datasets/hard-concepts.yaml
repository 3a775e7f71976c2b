# A RectE concept beside the same three parts wrongly arranged. See README.md.
generator: figures
concepts: [RectE1a, RectE2a, RectE3a]
side: [38, 38]
size: [9, 16]
colours: 2
distractors: [1, 1]
among: [look-alike]
