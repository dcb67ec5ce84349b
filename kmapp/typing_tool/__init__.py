"""Typing tools: the few questions that best predict a segment, for use in the next survey or in a spreadsheet."""
