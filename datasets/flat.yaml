# Flat shapes in four colours, with a COCO file. See README.md.
generator: flat
