"""From a question, and what is visible in its image, to the facts that may support an answer."""

from kb.retrieval.index import Index, build_index
from kb.retrieval.query import Query, Sight
from kb.retrieval.search import Hits

__all__ = ["Hits", "Index", "Query", "Sight", "build_index"]
