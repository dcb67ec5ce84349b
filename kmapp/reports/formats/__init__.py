"""A laid-out report drawn as HTML, PowerPoint or Excel."""
