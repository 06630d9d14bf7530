"""The control plane: task graphs, scheduling, recovery, the claim ledger and reports."""
