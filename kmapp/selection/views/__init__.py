"""Views: other spaces for the same engine, each a choice of columns and a linear map.

k-means finds the best cut of the space that it is given. Where size, a rating style or irrelevant columns dominate that
space, it cuts along them. spaces.py builds the views on a sample, search.py weighs the evidence for each,
applying.py puts one into the Encoder, and wording.py says what it is.
"""
