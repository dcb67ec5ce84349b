"""Data that is not an ordinary table of measurements: text, places and series."""
