"""The one door between agents and tools."""
