"""Reading and writing users' files: text, YAML and outputs."""
