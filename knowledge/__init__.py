"""Collections, document readers, passages, tables and search."""
