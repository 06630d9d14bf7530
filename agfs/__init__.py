"""The agents' file system: spaces, content-addressed blobs and checkpoints."""
