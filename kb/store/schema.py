"""The graph's labels and properties. The first property of a label is its key."""

FORMAT = 1

NODES = {
    "Meta": {"format": "INT64", "language": "STRING", "revision": "STRING"},
    "Concept": {"name": "STRING", "aliases": "STRING[]", "alias_origins": "STRING"},
    "Fact": {
        "id": "STRING",
        "relation": "STRING",
        "weight": "DOUBLE",
        "sources": "STRING[]",
        "text": "STRING",
        "retracted": "BOOL",
        "removed": "BOOL",
        "origins": "STRING",
    },
    "Load": {
        "id": "STRING",
        "source": "STRING",
        "file": "STRING",
        "sha256": "STRING",
        "status": "STRING",
        "created": "STRING",
        "read": "INT64",
        "filtered": "INT64",
        "rejected": "INT64",
    },
    "Edit": {"previous": "STRING", "revision": "STRING", "fact": "STRING", "was_live": "BOOL"},
    "Answer": {
        "id": "STRING",
        "question": "STRING",
        "text": "STRING",
        "confidence": "DOUBLE",
        "unsure": "BOOL",
        "expected": "STRING",
        "correct": "BOOL",
        "image": "STRING",
        "image_sha256": "STRING",
        "model": "STRING",
        "weights_sha256": "STRING",
        "run": "STRING",
        "revision": "STRING",
        "created": "STRING",
    },
}

EDGES: dict[str, tuple[str, str, dict[str, str]]] = {
    "SUBJECT": ("Fact", "Concept", {}),
    "TARGET": ("Fact", "Concept", {}),
    "SUPPORTED_BY": (
        "Answer",
        "Fact",
        {"rank": "INT64", "weight": "DOUBLE", "effect": "DOUBLE", "word": "STRING", "sources": "STRING[]"},
    ),
}


def key_of(label: str) -> str:
    return next(iter(NODES[label]))
