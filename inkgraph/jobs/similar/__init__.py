"""The searches for whole pages, by layout and by content, and the upkeep of their indexes."""
