"""A search engine for archives of line drawings."""
