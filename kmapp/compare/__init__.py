"""One grouping of the rows beside another: other methods, known classes, or a colleague's judgement."""
