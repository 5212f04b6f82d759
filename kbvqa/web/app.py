"""The HTTP API. Each route makes one call of the Python API, and none takes a path or Cypher."""

import hashlib
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

import kbvqa
from kb import audit
from kb.errors import KbvqaError
from kb.facts import Fact
from kb.relations import WORDING
from kbvqa.facts import FoundFact
from kbvqa.photos import read_photo
from kbvqa.recent import Recent
from kbvqa.stores import Location
from kbvqa.web.guard import MAX_UPLOAD_BYTES, TOO_LARGE, Guard
from kbvqa.web.schemas import MAX_ROWS, About, NewFact, Question, Uploaded
from reasoning.answering import REMEMBERED_PHOTOS
from reasoning.model import SHIPPED
from reasoning.vision.images import Photo, open_photo

T = TypeVar("T")

STATIC = Path(__file__).parent / "static"
EXPORT_TYPES = {"csv": "text/csv", "json": "application/json", "prov": "text/turtle"}

# The allocator keeps memory for each thread that has done heavy work, so only these few do any.
_MODELS, _STORE = ThreadPoolExecutor(1, "kbvqa-models"), ThreadPoolExecutor(2, "kbvqa-store")


def in_turn(work: Callable[[], T], threads: ThreadPoolExecutor = _MODELS) -> T:
    """Wait for some work to be done, after that of earlier requests."""
    return threads.submit(work).result()


def create_app(store: Location = None, model: str = "qgtskb", token: str = "") -> FastAPI:
    """The page and its API, on one store. `model` is offered first, before the shipped ones."""
    # The default pages of documentation load their scripts from a CDN.
    app = FastAPI(title="kbvqa", version=version("kbvqa"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token)
    app.exception_handler(KbvqaError)(lambda _, error: JSONResponse({"detail": str(error)}, 400))
    app.exception_handler(RequestValidationError)(_invalid)
    # The guard checks the token. This only puts it in the OpenAPI description.
    described = [Depends(HTTPBearer(auto_error=False))] if token else []
    for router in (_asking(store, list(dict.fromkeys([model, *SHIPPED]))), _facts(store), _audits(store)):
        app.include_router(router, prefix="/api", dependencies=described)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server is up. It needs no token."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 422)


def _asking(store: Location, models: list[str]) -> APIRouter:
    router, uploads = APIRouter(tags=["asking"]), Recent[Photo](REMEMBERED_PHOTOS)

    def find(id: str) -> Photo:
        def missing() -> Photo:
            raise HTTPException(404, "This server holds no such photo, or no longer. Upload it again.")

        if id in kbvqa.EXAMPLES:
            return read_photo(replace(open_photo(kbvqa.EXAMPLES[id]), name=kbvqa.EXAMPLES[id].name))
        return uploads.get(id, missing)

    def put(call: Callable[..., T], asked: Question, **overrides: Any) -> T:
        if asked.model not in (None, *models):
            raise KbvqaError(f"This server offers the models {', '.join(models)}.")
        options = asked.model_dump(exclude={"photo", "question"}) | {"model": asked.model or models[0]} | overrides
        return call(find(asked.photo), asked.question, store=store, **options)

    @router.get("/about")
    def about() -> About:
        """The models, examples, relations and limits."""
        return About(models=models, examples=list(kbvqa.EXAMPLES), relations=list(WORDING))

    @router.post("/photos")
    def upload(image: UploadFile) -> Uploaded:
        """Hand over an image to ask about. The latest are held in memory, and none is kept on disk."""
        if (image.size or 0) > MAX_UPLOAD_BYTES:
            raise HTTPException(413, TOO_LARGE)
        name = (image.filename or "upload")[:255]
        photo = in_turn(lambda: read_photo(replace(open_photo(image.file.read()), name=name)))
        # Two people may upload one image under different names, and each answer records its own.
        id = hashlib.sha256(f"{photo.sha256}{photo.name}".encode()).hexdigest()[:32]
        uploads.get(id, lambda: photo)
        return Uploaded(id=id)

    @router.get("/photos/{id}", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
    def preview(id: str) -> Response:
        """A photo as the models see it: upright, in RGB and shrunk."""
        file = io.BytesIO()
        in_turn(lambda: find(id).pixels.save(file, "JPEG", quality=88))
        return Response(file.getvalue(), media_type="image/jpeg")

    @router.post("/ask")
    def ask(asked: Question) -> kbvqa.Answer:
        """Answer a question, and record the facts behind it."""
        return in_turn(lambda: put(kbvqa.ask, asked))

    @router.post("/explain", response_class=Response, responses={200: {"content": {"image/png": {}}}})
    def explain(asked: Question) -> Response:
        """The picture of how a question is answered. Nothing is recorded."""

        def draw() -> bytes:
            with closing(put(kbvqa.explain, asked, record=False)) as explanation:
                return explanation.png()

        return Response(in_turn(draw), media_type="image/png")

    return router


def _facts(store: Location) -> APIRouter:
    router = APIRouter(tags=["facts"])

    @router.get("/facts")
    def search_facts(text: str, top: Annotated[int, Query(ge=1, le=MAX_ROWS)] = 10) -> list[FoundFact]:
        """The facts that best match some words."""
        return in_turn(lambda: kbvqa.search_facts(text, top=top, store=store))

    @router.post("/facts")
    def add_fact(fact: NewFact) -> Fact:
        """Add a fact, or revive one that was retracted."""
        return in_turn(lambda: kbvqa.add_fact(fact.subject, fact.relation, fact.target, store=store), _STORE)

    @router.delete("/facts/{id}")
    def remove_fact(id: str) -> Fact:
        """Retract a fact."""
        return in_turn(lambda: kbvqa.remove_fact(id, store=store), _STORE)

    return router


def _audits(store: Location) -> APIRouter:
    router = APIRouter(tags=["audits"])

    @router.get("/audits")
    def list_audits() -> list[audit.Query]:
        """The named audits, with their parameters and their Cypher."""
        return kbvqa.audits()

    @router.get("/audits/{name}", response_model=list[dict[str, Any]])
    def run_audit(name: str, request: Request, export: Literal["csv", "json", "prov"] = "json") -> Response:
        """The rows of a named audit. Its own parameters go in the query string, as in `/api/audits/answer?id=...`."""
        parameters = {key: value for key, value in request.query_params.items() if key != "export"}
        if (limit := parameters.get("limit", "").strip()).isdecimal() and float(limit) > MAX_ROWS:
            raise KbvqaError(f"limit is at most {MAX_ROWS:,} here. `kbvqa audit` gives more rows.")
        rows = in_turn(lambda: kbvqa.audit(name, parameters, store=store), _STORE)
        return Response(rows.export(export), media_type=EXPORT_TYPES[export])

    return router
