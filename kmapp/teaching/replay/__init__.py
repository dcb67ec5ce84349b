"""A fit retold half-step by half-step."""
