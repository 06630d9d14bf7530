"""The processes and threads that take ready nodes, and keep their leases."""
