"""The service as a whole: its routes, its assets and what becomes of errors."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from threading import Thread

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from inkgraph.errors import InkgraphError
from inkgraph.web import discovery, explore, likeness, pages, symbols
from inkgraph.web.guard import Guard
from inkgraph.web.workbench import Workbench

LARGEST_REQUEST = 32 << 20  # bytes


def create_app(archive: str, token: str | None = None) -> FastAPI:
    """The ASGI application for one archive. Without a token it answers only to the names of loopback."""
    workbench = Workbench(archive)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        (warming := Thread(target=workbench.warm_up)).start()
        yield
        warming.join()
        workbench.archive.close()

    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(
        title="inkgraph", version=version("inkgraph"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.state.workbench = workbench
    for module in (pages, symbols, likeness, discovery, explore):
        app.include_router(module.router, prefix="/api")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.exception_handler(InkgraphError)(_refused)
    app.exception_handler(RequestValidationError)(_malformed)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_REQUEST)
    app.add_middleware(Guard, token=token)
    return app


def _refused(request: Request, error: InkgraphError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400)


def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """One sentence like every other error, and without the input, which may be a whole picture."""
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
    return JSONResponse({"detail": "; ".join(faults)}, 422)
