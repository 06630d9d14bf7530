"""The engine that needs no model: it selects whole source sentences and computes figures."""
