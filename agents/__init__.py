"""The role agents, their tools, the sandbox and the verifier."""
