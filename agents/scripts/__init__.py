"""Python that the Executor writes, run where it can reach nothing but its inputs."""
