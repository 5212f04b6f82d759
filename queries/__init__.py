"""The audit queries, one question a file."""
