"""The Encoder, and how its parameters are estimated."""
