"""Revisions, rescans and copies of a page: finding them, aligning them, and showing what changed."""
