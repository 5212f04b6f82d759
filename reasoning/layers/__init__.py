"""Graph layers. They need only torch and torch-geometric."""
