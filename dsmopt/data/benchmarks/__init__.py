"""What models are judged on: reading it, the built-in sets, and splits."""
