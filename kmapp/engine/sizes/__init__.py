"""k-means under size limits: each centre has a price, and a row goes to the least squared distance plus price."""
