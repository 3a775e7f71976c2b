# ReaSCAN's worlds, with commands that are in no test split. They train reascan. See README.md.
generator: reascan
split: train
objects: [3, 18]
boxes: [0, 4]
