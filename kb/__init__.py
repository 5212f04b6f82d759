"""The knowledge graph: facts, stores, the retrieval index and audit records."""
