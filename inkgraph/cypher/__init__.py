"""Everything that speaks to Neo4j: the server, the connection, the schema and every statement."""
