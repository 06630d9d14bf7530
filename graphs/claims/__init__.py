"""The gate that every claim passes, and the ledger that holds it afterwards."""
