import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    """Keep tests out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRIAD_EXPLORER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path_factory, monkeypatch):
    """A cache directory that holds no result of an earlier test."""
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("TRIAD_EXPLORER_CACHE", str(directory))
    return directory


@pytest.fixture(scope="session")
def data_directory():
    """The directory of real data, which the project does not ship."""
    directory = os.environ.get("TRIAD_EXPLORER_DATA")
    if not directory or not Path(directory).is_dir():
        pytest.skip(
            "needs downloads: set TRIAD_EXPLORER_DATA to a directory that holds the datasets"
        )
    return Path(directory)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).with_name("browser")):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI must skip nothing. {report.longrepr[2]}"
    return report
