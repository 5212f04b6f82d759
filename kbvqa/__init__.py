"""Answer questions about images with a knowledge graph, and audit the answers.

Each name is imported at its first use, so `import kbvqa` is instant and an audit never loads torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ingest import load
    from kb.errors import KbvqaError
    from kbvqa.answers import Answer
    from kbvqa.asking import ask, ask_many, explain
    from kbvqa.auditing import audit, audits, cypher, forget
    from kbvqa.facts import add_fact, remove_fact, search_facts, unload
    from kbvqa.photos import EXAMPLES
    from kbvqa.pictures import Explanation
    from kbvqa.scenes import Scene, scene
    from kbvqa.tables import Table
    from reasoning.evaluation import evaluate
    from reasoning.training import train

__all__ = [
    "EXAMPLES",
    "Answer",
    "Explanation",
    "KbvqaError",
    "Scene",
    "Table",
    "add_fact",
    "ask",
    "ask_many",
    "audit",
    "audits",
    "cypher",
    "evaluate",
    "explain",
    "forget",
    "load",
    "remove_fact",
    "scene",
    "search_facts",
    "train",
    "unload",
]

_HOMES = {
    "ingest": ("load",),
    "kb.errors": ("KbvqaError",),
    "kbvqa.answers": ("Answer",),
    "kbvqa.asking": ("ask", "ask_many", "explain"),
    "kbvqa.auditing": ("audit", "audits", "cypher", "forget"),
    "kbvqa.facts": ("add_fact", "remove_fact", "search_facts", "unload"),
    "kbvqa.photos": ("EXAMPLES",),
    "kbvqa.pictures": ("Explanation",),
    "kbvqa.scenes": ("Scene", "scene"),
    "kbvqa.tables": ("Table",),
    "reasoning.evaluation": ("evaluate",),
    "reasoning.training": ("train",),
}

if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'kbvqa' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
