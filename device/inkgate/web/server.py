"""Serve the page and the API from a thread, beside the frame loop."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from inkgate.counter.daemon import Daemon
from inkgate.errors import SettingsError
from inkgate.web.app import make_app

MOST_CONNECTIONS = 200
GRACE = 2  # seconds for requests to end


@contextmanager
def serving(daemon: Daemon) -> Iterator[str]:
    """Gives the page's address."""
    web = daemon.settings.web
    config = uvicorn.Config(
        make_app(daemon),
        ssl_certfile=web.certificate,
        ssl_keyfile=web.key,
        log_config=None,
        log_level="error",
        access_log=False,  # a search holds a name
        server_header=False,
        proxy_headers=False,
        loop="uvloop",
        http="h11",  # httptools is quicker, but lets headers grow without limit
        lifespan="off",
        ws="none",
        limit_concurrency=MOST_CONNECTIONS,
        timeout_graceful_shutdown=GRACE,
    )
    try:
        config.load()
    except OSError as error:
        raise SettingsError(f"web.certificate and web.key cannot be used ({error}). Check both files.") from error
    try:
        listener = socket.create_server(
            (web.host, web.port), family=socket.AF_INET6 if ":" in web.host else socket.AF_INET
        )
    except OSError as error:
        raise SettingsError(
            f"Nothing can listen on {web.host} port {web.port} ({error.strerror}). Stop what does, or change web.port."
        ) from error
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="web", daemon=True)
    thread.start()
    try:
        yield web.model_copy(update={"port": listener.getsockname()[1]}).address
    finally:
        server.should_exit = True
        thread.join(GRACE + 1)
