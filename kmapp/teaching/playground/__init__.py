"""The Playground without its page: shapes, scenes, gestures, lessons and links."""
