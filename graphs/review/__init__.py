"""People's decisions on claims, outputs, calls and reports."""
