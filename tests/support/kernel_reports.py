"""Serving a notebook that reports values from inside its kernel."""

import html
import json
import re
import textwrap
import urllib.request

from tests.browser import harness

_PRINT_REPORT = """
import json, os
report.update(pid=os.getpid(), parent_pid=os.getppid())
print(f"<report>{json.dumps(report)}</report>")
"""


def serve_report(code="report = {}", **options):
    """Serve `code`, which assigns a dictionary to `report`."""
    return harness.serve_code(textwrap.dedent(code) + _PRINT_REPORT, **options)


def fetch_report(server, query=""):
    """Request a page without connecting to its kernel, and return the report and both PIDs."""
    with urllib.request.urlopen(f"{server.url}?{query}", timeout=120) as response:
        markup = html.unescape(response.read().decode())
    return json.loads(re.search(r"<report>(\{.*\})</report>", markup)[1])
