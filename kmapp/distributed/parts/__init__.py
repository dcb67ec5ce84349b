"""A table as parts of files: finding and splitting them, reading each in batches, and writing them out again."""
