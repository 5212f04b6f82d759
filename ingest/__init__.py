"""Readers that turn knowledge-base dumps into facts."""
