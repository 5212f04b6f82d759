"""From dumps and users' files to facts in a store."""

from ingest.loading import load
from ingest.summary import LoadSummary

__all__ = ["LoadSummary", "load"]
