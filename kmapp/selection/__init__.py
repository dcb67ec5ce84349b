"""How many segments there are, in which view of the table, and whether they are real."""
