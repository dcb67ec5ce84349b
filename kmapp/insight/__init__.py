"""What a clustering means: how many segments, how real, and who is in them."""
