"""What surrounds the pages: the server, each tab's workspace, and the frame of a page."""
