import pytest

from ingest.batch import canonical_aliases, canonical_facts
from ingest.formats import identify


class Reading:
    """What a reader makes of a file, with no store."""

    def __init__(self, path, language):
        dump = identify(path)
        batches = list(dump.read(language))
        facts = [row for batch in batches for row in canonical_facts(batch.triples).to_dicts()]
        self.source = dump.source
        self.read = sum(batch.read for batch in batches)
        self.facts = [(row["subject"], row["relation"], row["target"]) for row in facts]
        self.weights, self.texts = ([row[name] for row in facts] for name in ("weight", "text"))
        self.aliases = [row for batch in batches for row in canonical_aliases(batch.aliases).rows()]
        self.rejected = dict(sorted(item for batch in batches for item in batch.rejected))


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads some text or bytes as a file of a given name."""
    folder = tmp_path_factory.mktemp("files")

    def read(name, content, language="en"):
        (folder / name).write_bytes(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
        return Reading(folder / name, language)

    return read
