"""`triad-explorer` with no subcommand."""

from argparse import Namespace

from explorer.cli.options import ArgumentParser


def register_parser(parser: ArgumentParser) -> None:
    """Add the server's options to `parser`."""
    parser.add_option("--port", 8866, "the port, or the next free one")
    parser.add_option("--host", "127.0.0.1", "0.0.0.0 serves other computers, with a token")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--preheat",
        type=int,
        metavar="N",
        help="kernels to keep ready (0 on Linux; elsewhere 1, or 4 if serving other computers)",
    )
    parser.add_argument("--lesson", type=int, metavar="N", help="open this lesson first")
    parser.add_argument(
        "--max-visitors",
        type=int,
        metavar="N",
        help="pages that may be open at once (60, or fewer if memory is short)",
    )


def run_command(arguments: Namespace) -> None:
    """Serve the dashboard and the lessons."""
    from explorer.server.notebook_files import find_notebook
    from explorer.server.voila_app import serve_notebook

    serve_notebook(
        find_notebook(arguments.lesson),
        host=arguments.host,
        port=arguments.port,
        open_browser=not arguments.no_browser,
        preheat=arguments.preheat,
        max_visitors=arguments.max_visitors,
    )
