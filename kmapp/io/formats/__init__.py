"""One module per kind of file: its bytes to a Grid of cells, or to columns that already have types."""
