"""Reports: their assembly, and each format that they are rendered in."""
