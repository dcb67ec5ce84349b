"""How each column's cells are read: inferred once, then only applied."""
