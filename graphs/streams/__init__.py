"""Overlap: along a `streams` edge, a Reasoner works on a Researcher's batches while the research goes on.

All of it is provisional. Claims enter the ledger only when their node commits, and the Reasoner's last
assignment keeps a draft only if its premises stand there. So nothing has to be undone when a source fails.
"""
