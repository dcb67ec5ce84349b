"""POST /predict: a saved model behind HTTP, on this machine only."""

import json
import math
import socket
from typing import Any

import pandas as pd
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from kmapp.errors import InputError
from kmapp.model import Model
from kmapp.model.cells import read_cells
from kmapp.model.rows import require_columns
from kmapp.model.scoring import score
from kmapp.phrases import listed
from kmapp.prepare.cells import level_text

MOST_BYTES = 10_000_000
MOST_ROWS, MOST_CELLS = 50_000, 5_000_000
HOST = "127.0.0.1"
_QUICK_BYTES = 2000  # about a row, which is answered sooner than a thread could take it and hand it back


class Directory:
    """A table scored once, so that its rows can be asked for by ID."""

    def __init__(self, model: Model, source: Any, column: str | None, **reading: Any) -> None:
        scores, column = model.score(source, **reading), column or model.label_column
        frame = scores.table.frame
        if column is None or column not in frame:
            raise InputError(f"Name the column of IDs (--id). The table has {listed(frame.columns, most=12)}.")
        ids = frame[column].dropna()
        self.results = scores.added().loc[ids.index].set_axis([level_text(one) for one in ids.tolist()])
        if len(repeated := self.results.index[self.results.index.duplicated()].unique()):
            raise InputError(
                f"'{column}' repeats {listed(repeated)}, so an ID would not name one row. Remove the repeats."
            )

    def look_up(self, ids: list[Any]) -> pd.DataFrame:
        keys = [level_text(one).strip() for one in ids]
        if unknown := [key for key in keys if key not in self.results.index]:
            raise HTTPException(404, f"No row has the ID {listed(unknown, last='or')}.")
        return self.results.loc[keys].reset_index(names="id")


def application(model: Model, directory: Directory | None = None) -> Starlette:
    async def predict(request: Request) -> JSONResponse:
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
        if len(body := await request.body()) <= _QUICK_BYTES and not model.encoder.is_of_text:
            return JSONResponse(_answer(model, directory, body))
        return JSONResponse(await run_in_threadpool(_answer, model, directory, body))

    async def describe(_: Request) -> JSONResponse:
        return JSONResponse({"columns": model.columns, "segments": model.names, "by_id": directory is not None})

    async def refuse(_: Request, error: Exception) -> JSONResponse:
        status, told = (error.status_code, error.detail) if isinstance(error, HTTPException) else (422, str(error))
        told = told.encode(errors="replace").decode()
        return JSONResponse({"error": told}, status, getattr(error, "headers", None))

    return Starlette(
        routes=[Route("/predict", predict, methods=["POST"]), Route("/", describe)],
        # A web page could otherwise reach this port under a name of its own, and read the answers.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])],
        exception_handlers={HTTPException: refuse, InputError: refuse},
        max_body_size=MOST_BYTES,
    )


def _answer(model: Model, directory: Directory | None, body: bytes) -> dict[str, Any]:
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The body is not valid JSON: {error}.") from None
    key = next(iter(asked)) if isinstance(asked, dict) and len(asked) == 1 else None
    key = key if key in ("rows", "id", "ids") and key not in model.columns else None  # else it is a row itself
    given = asked[key] if key else asked
    is_batch = isinstance(given, list) and key != "id"
    items, most = given if is_batch else [given], min(MOST_ROWS, MOST_CELLS // len(model.columns))
    if not 0 < len(items) <= most:
        raise HTTPException(413 if items else 422, f"Send from 1 to {most:,} rows in a request.")
    if key not in ("id", "ids"):
        scores = score(model, read_cells(model, _cells(model, items)))
        results, notices = scores.columns(), list(scores.notices)
    elif directory:
        results, notices = {str(name): column for name, column in directory.look_up(items).items()}, []
    else:
        raise InputError("Rows can be asked for by ID only if the service is started with a table (--table).")
    lines = zip(*(column.tolist() for column in results.values()), strict=True)
    records = [dict(zip(results, map(_in_json, line), strict=True)) for line in lines]
    return {**({"results": records} if is_batch else records[0]), "notices": notices}


def _in_json(value: Any) -> Any:
    return None if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)) else value


def _cells(model: Model, rows: list[Any]) -> dict[str, list[Any]]:
    """Each row's keys are matched on their own, so that one row's spelling never decides another's."""
    if not all(isinstance(row, dict) for row in rows):
        raise InputError('Send one row as {"column": value, ...}, or several as {"rows": [...]}.')
    keys: dict[tuple[str, ...], dict[str, str]] = {}
    columns: dict[str, list[Any]] = {name: [] for name in model.columns}
    for number, row in enumerate(rows, 1):
        if (own := tuple(row)) not in keys:
            keys[own] = require_columns(model, own, f"Row {number:,}" if len(rows) > 1 else "The row")
        for name, values in columns.items():
            values.append(row[keys[own][name]])
    if nested := [name for name, values in columns.items() if any(isinstance(one, list | dict) for one in values)]:
        raise InputError(f"{listed(nested)} must hold a number, text, true, false or null.", column=nested[0])
    text = json.dumps(columns, ensure_ascii=False)
    if text.encode(errors="replace").decode() != text:
        raise HTTPException(400, "The body holds half of a Unicode character. Send valid text.")
    return columns


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another (--port).") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(app: Starlette, listener: socket.socket) -> None:
    import uvicorn

    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
