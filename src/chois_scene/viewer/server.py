"""viser's server, which only this machine can reach."""

import io
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..errors import InputError, MissingExtraError

if TYPE_CHECKING:
    from viser import ViserServer

HOST, USUAL_PORT, ANY_PORT = "127.0.0.1", 8080, 0
ACCENT, PANEL_PX = (92, 164, 245), 384


def check_servable(port: int | None) -> None:
    """Raises `InputError` now, so that no work is done for a page that cannot open."""
    if not find_spec("viser"):
        raise MissingExtraError.of("This", "viewer")
    try:
        socket.create_server((HOST, port or ANY_PORT)).close()
    except OSError as error:  # viser would move on to the next port without a word
        raise InputError(
            f"Cannot listen on port {port or ANY_PORT} of {HOST}: {os.strerror(error.errno or 0)}. "
            "Choose another --port, or leave it out for the first that is free."
        ) from error


@contextmanager
def serving(port: int | None) -> Iterator["ViserServer"]:
    """With no port, on the first free one from 8080."""
    check_servable(port)
    import viser

    class Unshared(viser.ViserServer):
        def request_share_url(self, verbose: bool = True) -> None:
            """viser would open a public tunnel for any page that asked."""

    with redirect_stdout(io.StringIO()):  # it prints a banner, where only results belong
        server = Unshared(HOST, USUAL_PORT if port is None else port, label="chois-scene", verbose=False)
    try:
        server.gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False, brand_color=ACCENT)
        server.gui.main_panel.dock_right()
        server.gui.main_panel.set_width(PANEL_PX)
        yield server
    finally:
        with redirect_stdout(io.StringIO()):
            server.stop()
