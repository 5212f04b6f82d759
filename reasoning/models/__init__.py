"""The models, assembled from layers. They need only torch and torch-geometric."""
