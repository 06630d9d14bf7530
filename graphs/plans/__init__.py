"""A plan before it runs: holding it, changing it, starting it, saving it, and adding to it later."""
