"""What a task may spend, and what its nodes may touch."""
