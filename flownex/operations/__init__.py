"""Running an instance: its health, metrics and log, its schema and key, and its backups."""
