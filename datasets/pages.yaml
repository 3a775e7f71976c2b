# Diagrams of labelled shapes and arrows, with their graphs. See README.md.
generator: pages
