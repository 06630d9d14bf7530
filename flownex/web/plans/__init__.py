"""The pages of a plan before it runs, and of saved playbooks."""
