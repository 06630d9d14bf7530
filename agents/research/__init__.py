"""Research in rounds, which both engines do alike: gather, read, name the gaps, and search again."""
