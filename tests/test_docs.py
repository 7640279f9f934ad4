import re
from pathlib import Path

import pytest

from explorer import __version__
from explorer.cli.entry_point import build_parser
from explorer.panels.framework.panel import Panel

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def read_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if read_code_blocks(page, "python")], ids=lambda page: page.name
)
@pytest.mark.slow
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in read_code_blocks(page, "python"):
        exec(compile(block, str(page), "exec"), namespace)
    assert not [
        value.status.value
        for value in namespace.values()
        if isinstance(value, Panel) and value.status.value
    ]


def test_shell_examples_parse():
    lines = [
        line
        for page in PAGES
        for block in read_code_blocks(page, "sh")
        for line in block.splitlines()
    ]
    commands = [
        re.sub(r"#.*|[][]", "", line).split() for line in lines if line.startswith("triad-")
    ]
    assert len(commands) > 5
    for command in commands:
        build_parser().parse_args(command[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


def test_citation_file_has_package_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
