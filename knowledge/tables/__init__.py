"""Grids of cells become typed tables (`grid`), which SQL can query (`sql`)."""
