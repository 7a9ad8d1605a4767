"""Pages as fuzzy graphs of regions, and retrieval by their medians (Chaieb et al., 2017)."""
