"""Answer questions about images with a knowledge graph, and audit the answers."""
