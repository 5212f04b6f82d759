"""The main job, as `make demo` runs it: ask about a photo, then audit the answer in Cypher."""

import shlex
import subprocess
import sys
from pathlib import Path

from kb.audit import audit, list_queries
from kb.store import open_store

PHOTO, QUESTION = Path("kbvqa/examples/cat.jpg"), "Which animal here can purr?"


def show(*arguments: str) -> None:
    print(f"\n$ kbvqa {shlex.join(arguments)}", flush=True)
    subprocess.run([sys.executable, "-m", "kbvqa", *arguments], check=True)


def main() -> None:
    show("ask", str(PHOTO), QUESTION)
    with open_store() as store:
        (latest,) = audit(store, "latest", limit=1)
    print("\n" + next(query.text for query in list_queries() if query.name == "answer"), end="")
    show("audit", "answer", f"id={latest['answer_id']}")


if __name__ == "__main__":
    main()
