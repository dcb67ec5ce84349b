"""What surrounds the pages: response headers, the warm-up, and the clearing of idle workspaces."""

import asyncio
import gc
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kmapp.ui.shell.store import STORE

# Should users' text ever slip through as markup, the browser still fetches nothing from another host.
# Streamlit loads components from blobs, and Plotly's WebGL traces compile their code at run time.
HEADERS = {
    "Content-Security-Policy": "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
SWEEP_SECONDS = 60
WARMING = threading.Event()  # set while the kernels are being compiled or loaded


def with_headers(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return serve


MIDDLEWARE = [Middleware(with_headers)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    MultiPartParser.spool_max_size = sys.maxsize  # or an upload of over 1 MB would pass through a file on disk
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


def _warm_up() -> None:
    WARMING.set()
    import_module("kmapp.engine.warmup").warm_up()
    WARMING.clear()
    # A whole small analysis loads what the libraries, the reader and the figures leave until first use.
    kmapp = import_module("kmapp")
    analysis = kmapp.analyze(kmapp.load_sample("customers").frame[:200].to_csv().encode(), k=3)
    import_module("kmapp.ui.views.maps").projection_figure(analysis, analysis.fit.projection()).to_json()
    analysis.summary()
    # kmapp has threads of its own; BLAS's would spin while they wait, and starve everyone else's pages.
    import_module("threadpoolctl").threadpool_limits(1, "blas")
    # Streamlit collects garbage after every run; this spares it the libraries' million objects.
    gc.collect()
    gc.freeze()
    if os.environ.get("KMAPP_WARM_UP") != "0":
        _compile_the_rest()


def _compile_the_rest() -> None:
    compiling = import_module("kmapp.engine.warmup").compile_elsewhere("kmapp.analysis.warmup")
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, compiling.pid, 19)
    compiling.wait()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        STORE.trim()
