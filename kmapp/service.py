"""POST /predict: a saved model behind HTTP, on this machine only."""

import json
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
from kmapp.io import Table
from kmapp.model import Model
from kmapp.phrases import listed
from kmapp.prepare.cells import level_text

MOST_BYTES = 10_000_000
MOST_ROWS, MOST_CELLS = 50_000, 5_000_000
HOST = "127.0.0.1"


class Directory:
    """A table scored once, so that its rows can be asked for by ID."""

    def __init__(self, model: Model, table: Table, column: str | None) -> None:
        column = column or model.label_column
        if column is None or column not in table.frame:
            raise InputError(f"Name the column of IDs (--id). The table has {listed(table.frame.columns, most=12)}.")
        ids = table.frame[column].dropna()
        self.results = model.score(table).added().loc[ids.index].set_axis([level_text(one) for one in ids.tolist()])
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
        return JSONResponse(await run_in_threadpool(_answer, model, directory, await request.body()))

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
    only = next(iter(asked)) if isinstance(asked, dict) and len(asked) == 1 else None
    batch = asked[only] if only in ("rows", "ids") and only not in model.columns else asked
    by_id = only in ("id", "ids") and only not in model.columns
    items = batch if isinstance(batch, list) else [asked[only] if by_id else batch]
    if not 0 < len(items) <= min(MOST_ROWS, MOST_CELLS // len(model.columns)):
        most = min(MOST_ROWS, MOST_CELLS // len(model.columns))
        raise HTTPException(413 if items else 422, f"Send from 1 to {most:,} rows in a request.")
    if by_id and directory is None:
        raise InputError("Rows can be asked for by ID only if the service is started with a table (--table).")
    notices: list[str] = []
    if by_id and directory:
        results = directory.look_up(items)
    else:
        scores = model.score(_frame(model, items))
        results, notices = scores.added(), list(scores.notices)
    records = json.loads(results.to_json(orient="records", double_precision=15))
    return {**({"results": records} if isinstance(batch, list) else records[0]), "notices": notices}


def _frame(model: Model, rows: list[Any]) -> pd.DataFrame:
    if not all(isinstance(row, dict) for row in rows):
        raise InputError('Send one row as {"column": value, ...}, or several as {"rows": [...]}.')
    names = list(dict.fromkeys(name for row in rows for name in row))
    if len(names) * len(rows) > MOST_CELLS:
        raise HTTPException(413, f"The rows have over {MOST_CELLS:,} cells. Send only {listed(model.columns)}.")
    if not names:
        raise InputError(f"The row is empty. The model needs {listed(model.columns, most=20)}.")
    if nested := {name for row in rows for name, value in row.items() if isinstance(value, list | dict)}:
        raise InputError(f"{listed(sorted(nested))} must hold a number, text, true, false or null.")
    text = json.dumps(rows, ensure_ascii=False)
    if text.encode(errors="replace").decode() != text:
        raise HTTPException(400, "The body holds half of a Unicode character. Send valid text.")
    columns = {name: pd.Series([row.get(name) for row in rows], dtype=object) for name in names}
    return pd.DataFrame(columns).infer_objects()


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another (--port).") from None


def serve(app: Starlette, listener: socket.socket) -> None:
    import uvicorn

    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
