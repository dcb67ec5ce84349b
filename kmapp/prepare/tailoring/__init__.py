"""The table as the user tailors it, before any role is assigned: derived columns added, and rows filtered out."""
