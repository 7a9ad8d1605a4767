"""Measure searches against ground truth, and name isolated symbols."""
