"""A report as files to send. Each format draws the blocks of `graphs.reports.composition`."""
