"""The models as their papers print them, slow and plain: what tests and benchmarks compare the layers with."""
