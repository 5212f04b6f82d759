"""Running the audit queries of `queries/`."""

import re
from dataclasses import dataclass
from importlib import resources

from kb.errors import KbvqaError
from kb.facts import concept_name
from kb.files import printable
from kb.store import Store
from kb.store.engine import Row

CONCEPT_PARAMETERS = ("concept", "from", "to")
MAX_NUMBER = 1_000_000_000

_PARAMETER = re.compile(r"^// \$(\w+)(?: = (\d+))?: (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    default: int | None
    """A parameter with a default is a whole number. One without is text, and is required."""


@dataclass(frozen=True)
class Query:
    """A `.cypher` file. Its first line describes it, and lines like `// $limit = 20: ...` declare its parameters."""

    name: str
    description: str
    parameters: list[Parameter]
    text: str


def list_queries() -> list[Query]:
    queries = []
    for file in resources.files("queries").iterdir():
        if file.name.endswith(".cypher"):
            text = file.read_text(encoding="utf-8")
            declared = _PARAMETER.findall(text)
            parameters = [
                Parameter(name, words, int(default) if default else None) for name, default, words in declared
            ]
            description = text.splitlines()[0].removeprefix("// ")
            queries.append(Query(file.name.removesuffix(".cypher"), description, parameters, text))
    return sorted(queries, key=lambda query: query.name)


def audit(store: Store, name: str, /, **parameters: str | int) -> list[Row]:
    """The rows of a named query. Numbers may be given as text, and concepts in any spelling."""
    queries = {query.name: query for query in list_queries()}
    if name not in queries:
        raise KbvqaError(f"There is no audit named {name!r}. Choose from: {', '.join(queries)}.")
    declared = {parameter.name: parameter for parameter in queries[name].parameters}
    if unknown := sorted(parameters.keys() - declared.keys()):
        raise KbvqaError(f"The audit {name} has no parameter {unknown[0]!r}. It takes: {', '.join(declared)}.")
    values = {key: _value(name, parameter, parameters.get(key)) for key, parameter in declared.items()}
    return store.query(queries[name].text, values)


def _value(query: str, parameter: Parameter, given: str | int | None) -> str | int:
    if parameter.default is not None:
        number = str(parameter.default if given is None else given).strip()
        if not re.fullmatch(r"[0-9]{1,10}", number) or int(number) > MAX_NUMBER:
            raise KbvqaError(f"{parameter.name} must be a whole number from 0 to {MAX_NUMBER:,}, not {given!r}.")
        return int(number)
    if given is None:
        raise KbvqaError(f"The audit {query} needs {parameter.name}=..., {parameter.description}")
    text = printable(str(given)).strip()
    return concept_name(text) if parameter.name in CONCEPT_PARAMETERS else text
