"""Lines along rows and columns, and their relations. Grids, drawings and renders share them."""
