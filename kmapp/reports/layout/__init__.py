"""Where everything on a slide goes, and how large."""
