from tests.stores import location, neo4j_address, store

__all__ = ["location", "neo4j_address", "store"]
