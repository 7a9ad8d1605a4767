"""Named symbols and the decisions made on their hits, kept in Neo4j with the archive."""
