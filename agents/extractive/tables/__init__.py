"""Turn tables into figures: a query, and the sentence that its one row gives."""
