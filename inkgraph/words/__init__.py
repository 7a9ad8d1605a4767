"""Keyword spotting in handwriting: pages to words, words to graphs, and graphs to rankings."""
