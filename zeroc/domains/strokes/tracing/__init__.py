"""From a figure to its centre lines, its cells, and the paths along those."""
