"""From an example to ranked regions: candidates, verification and ranking."""
