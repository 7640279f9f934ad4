"""Serving notebooks with Voila, on loopback or to a local network."""

import functools
import ipaddress
import logging
import secrets
import subprocess
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any

import traitlets
from tornado.ioloop import IOLoop
from traitlets.config import Config
from voila.app import Voila

from explorer.core.validation import validate_integer
from explorer.server import class_link, routes
from explorer.server.admission import VisitorSlots, compute_default_max_visitors
from explorer.server.cpu_scheduler import run_scheduler
from explorer.server.kernel_config import configure_kernels
from explorer.server.render_cache import install_render_cache
from explorer.server.site_map import LESSON_INDEX_URL, PROJECTOR_URL, SiteMap
from explorer.server.static_files import MAIN_SCRIPT_NAME, StaticFile, bundle_main_script

_COMPILE_SCRIPT = "from explorer.cli import main; raise SystemExit(main(['compile']))"


def serve_notebook(
    notebook: Path,
    *,
    host: str = "127.0.0.1",
    port: int,
    open_browser: bool,
    preheat: int | None = None,
    max_visitors: int | None = None,
) -> None:
    """Serve a notebook until interrupted.

    Parameters
    ----------
    notebook : Path
        The notebook at `/`. With an installed one, the dashboard and all lessons are served too.
    host : str
        The address to listen on. Any but loopback requires a token, which is printed, and first
        runs `triad-explorer compile`.
    port : int
        The first port to try.
    open_browser : bool
        Whether to open the page in the default browser.
    preheat : int, optional
        The number of kernels to keep started. The default is 0 on Linux, where they are forked.
        Elsewhere it is 1 on loopback, and otherwise 4.
    max_visitors : int, optional
        The number of pages that may be open at once. The default is 60, or as many as the memory
        can hold.
    """
    allow_remote_access = not is_loopback(host)
    if preheat is not None:
        validate_integer("--preheat", preheat, 0, 100)
    validate_integer("--port", port, 1, 65535)
    if max_visitors is None:
        max_visitors = compute_default_max_visitors()
    validate_integer("--max-visitors", max_visitors, 1)
    if allow_remote_access:
        _prepare_class()

    config = Config()
    config.Voila.update(ip=host, port=port, open_browser=open_browser, log_level="ERROR")
    config.Voila.token = class_link.create_token() if allow_remote_access else None
    # With no token, reject other host names, or a web page could connect by DNS rebinding.
    config.Voila.tornado_settings = {"allow_remote_access": allow_remote_access}
    # Widget messages shrink sevenfold, for about 10 ms of CPU per megabyte.
    config.Voila.tornado_settings["websocket_compression_options"] = {"compression_level": 3}
    config.Voila.config_file_paths = []
    config.Voila.max_visitors = max_visitors
    _configure_pages(config)
    configure_kernels(config, pool_size=preheat, is_remote=allow_remote_access)

    # A page that retries at a full server would scroll the class link out of the terminal.
    logging.getLogger("tornado.access").addFilter(
        lambda record: record.getMessage().startswith("500")
    )
    # Suppress Tornado's per-connection ping_timeout warning. Lowering the timeout instead would
    # close healthy WebSocket connections.
    logging.getLogger("tornado.general").addFilter(
        lambda record: "ping_timeout" not in record.getMessage()
    )
    with run_scheduler():
        _VoilaApp.launch_instance([str(notebook)], config=config)


def is_loopback(host: str) -> bool:
    """Return whether `host` is reachable only from this computer."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _prepare_class() -> None:
    """Run `triad-explorer compile` in a subprocess, so that the server does not import numba."""
    print(
        "Preparing the default views and the lessons. The first time takes a few minutes.",
        flush=True,
    )
    # -P keeps the working directory's files from shadowing modules.
    if exit_status := subprocess.call([sys.executable, "-P", "-c", _COMPILE_SCRIPT]):
        print(
            f"triad-explorer compile exited with status {exit_status}. "
            "Serving anyway; the first visitors will wait longer.",
            file=sys.stderr,
        )


def _configure_pages(config: Config) -> None:
    config.VoilaConfiguration.update(
        template="triad-explorer", allow_template_override="NO", file_allowlist=[]
    )
    # They would inline styles for code, which is hidden, and validate the notebook after each.
    config.VoilaExporter.default_preprocessors = []
    install_render_cache()
    # Otherwise reading a notebook creates a signature database in the home, which may be read-only.
    config.NotebookNotary.update(db_file=":memory:", secret=secrets.token_bytes())


class _VoilaApp(Voila):
    max_visitors = traitlets.Integer().tag(config=True)

    def init_settings(self) -> dict[str, Any]:
        self.log.setLevel(self.log_level)  # or a debug record is built for each kernel message
        self.voila_configuration.page_config_hook = self._extend_page_config
        return {**super().init_settings(), "site_map": self._site_map}

    def init_handlers(self) -> list[routes.Route]:
        voila_routes = super().init_handlers()
        _pattern, _handler, page_options = voila_routes[-1]
        slots = VisitorSlots(self.max_visitors, self.kernel_manager)
        own_routes = [
            *routes.list_static_routes(self, self._main_script),
            *routes.list_page_routes(self._site_map, slots, page_options, self._list_links),
        ]
        return routes.merge_routes(own_routes, voila_routes)

    @property
    def display_url(self) -> str:
        """The URL for visitors, with the token, which Voila's own hides."""
        return self._list_links()[0]

    def launch_browser(self) -> None:
        threading.Thread(target=webbrowser.open, args=[self.display_url], daemon=True).start()

    def listen(self) -> None:
        # The port is known only once the loop runs, as it may be the next free one.
        IOLoop.current().add_callback(self._print_links)
        super().listen()

    @functools.cached_property
    def _site_map(self) -> SiteMap:
        return SiteMap(Path(self.notebook_path))

    @functools.cached_property
    def _main_script(self) -> StaticFile:
        return bundle_main_script(self.static_paths)

    def _extend_page_config(
        self, page_config: dict[str, Any], *, notebook_path: str, **_: Any
    ) -> dict[str, Any]:
        return {
            **page_config,
            "mainScript": f"{MAIN_SCRIPT_NAME}?v={self._main_script.version}",
            "navigation": self._site_map.get_navigation(notebook_path),
        }

    def _list_links(self, path: str = "/") -> list[str]:
        hosts = class_link.list_visitor_hosts(self.ip)
        return [class_link.build_url(host, self.port, self.token, path) for host in hosts]

    def _print_links(self) -> None:
        link, *other_links = self._list_links()
        lines = [f"Triad Explorer is at {link}", *(f"  or at {other}" for other in other_links)]
        if self._site_map.lessons:
            lines.append(f"The lessons are at {self._list_links(LESSON_INDEX_URL)[0]}")
        if self.token:
            lines.insert(0, class_link.format_qr_code(link, sys.stdout))
            lines.append(f"For the projector: {self._list_links(PROJECTOR_URL)[0]}")
        lines.append(f"Visitor limit: {self.max_visitors} (--max-visitors). Ctrl-C stops it.")
        print(*filter(None, lines), sep="\n", flush=True)
