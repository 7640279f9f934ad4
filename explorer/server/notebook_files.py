"""Locating and copying the notebooks that are installed with the package."""

from pathlib import Path

from jupyter_core.paths import jupyter_path

from explorer.core.validation import validate_integer

_DASHBOARD_NAME = "dashboard.ipynb"


def find_notebook_directory() -> Path:
    """Return the first directory on Jupyter's data path that holds the notebooks."""
    candidates = jupyter_path("triad-explorer")
    for directory in map(Path, candidates):
        if (directory / _DASHBOARD_NAME).is_file():
            return directory
    raise FileNotFoundError(
        f"{_DASHBOARD_NAME} is in none of {', '.join(candidates)}. Reinstall the package with pip."
    )


def list_lessons() -> list[Path]:
    """Return the lesson notebooks, in order."""
    return sorted(find_notebook_directory().glob("[0-9]*.ipynb"))


def find_notebook(lesson_number: int | None) -> Path:
    """Return the lesson with this number, counted from 1, or for None the dashboard."""
    if lesson_number is None:
        return find_notebook_directory() / _DASHBOARD_NAME
    lessons = list_lessons()
    return lessons[validate_integer("--lesson", lesson_number, 1, len(lessons)) - 1]


def copy_lessons(output_directory: Path) -> dict[Path, bool]:
    """Copy each lesson whose file does not exist. Return whether each path was written."""
    output_directory.mkdir(parents=True, exist_ok=True)
    was_written = {}
    for lesson in list_lessons():
        path = output_directory / lesson.name
        try:
            with path.open("xb") as file:
                file.write(lesson.read_bytes())
            was_written[path] = True
        except FileExistsError:
            was_written[path] = False
    return was_written
