"""Tenants, members, API keys and the tenant scope."""
