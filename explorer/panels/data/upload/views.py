"""The HTML views of the uploads. `TemplateView` says how their controls report to the form."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from explorer.panels.components import dataset_store
from explorer.panels.data.tasks import list_cleaning_notes
from explorer.panels.data.template_view import TemplateView
from explorer.panels.data.upload.collection import Upload
from explorer.panels.data.upload.file_input import FileTransfer
from explorer.panels.data.upload.options import COLUMN_OPTIONS, COLUMN_ROLES, parse_code
from explorer.panels.data.upload.preview import MAX_PREVIEW_COLUMNS
from explorer.panels.data.upload.result import Question
from explorer.panels.data.upload.titles import (
    OPTION_TITLES,
    SIGN_TITLES,
    VALUE_TITLES,
    format_error,
    format_value,
)

_MIN_RATING_LEVELS = 3
_MAX_LISTED_VARIABLES = 100
_ROW_KIND_OPTIONS = ("threshold", "method", "columns", "exclude")  # shown by `RowKindView`


class FileListView(TemplateView):
    """The user's networks and unread files, to open or remove, and the store's limits."""

    def draw(
        self, store: dataset_store.DatasetStore, uploads: Mapping[str, Upload], open_name: str
    ) -> None:
        """Show a button for each. That of the file `open_name` is pressed."""
        states = {entry.network.name: "" for entry in store.user_networks.values()}
        for name, upload in uploads.items():
            states[name] = "not read" if upload.result.error else ""
            if upload.result.question:
                states[name] = "has a question"
        self._show_template(
            "file_list",
            states=states,
            open_name=open_name,
            network_count=len(store.user_networks),
            max_network_count=dataset_store.MAX_USER_NETWORKS,
            megabytes=store.user_byte_count / 1e6,
            max_megabytes=dataset_store.MAX_USER_BYTES / 1e6,
        )


class StatusView(TemplateView):
    """The progress of a transfer, or an upload's result, error or question with its choices."""

    def show_progress(self, transfer: FileTransfer) -> None:
        """Show how much of the file has arrived."""
        self._show_template(
            "upload_progress",
            file_name=transfer.file_name,
            received_bytes=transfer.received_bytes,
            total_bytes=transfer.total_bytes,
        )

    def show_error(self, message: str) -> None:
        """Show why a file was not received."""
        self._show_template("upload_error", message=message)

    def draw(self, upload: Upload, *, is_sample: bool) -> None:
        """Show the state of `upload`. If `is_sample`, the user may have no copy of its file."""
        result = upload.result
        question = result.question
        self._show_template(
            "upload_status",
            upload=upload,
            is_sample=is_sample,
            result=result,
            error=format_error(result.error, result.parameters.options),
            cleaning_notes=[] if result.network is None else list_cleaning_notes(result.network),
            question=question,
            choices=_list_choices(question, upload) if question else [],
            suggested_midpoint=_suggest_midpoint(question) if question else None,
            signs=upload.parameters.options.get("signs", {}),
            sign_titles=SIGN_TITLES,
            discarded=_describe_options(result.discarded_options),
        )


class AnswersView(TemplateView):
    """The options in force, each with a button that clears it."""

    def draw(self, upload: Upload) -> None:
        """Show the options of `upload`, but not the codes that its question shows."""
        options = dict(upload.parameters.options)
        if upload.parameters.has_observations and upload.result.omissions:
            options = {name: options[name] for name in options if name not in _ROW_KIND_OPTIONS}
        signs = options.pop("signs", {})
        if (question := upload.result.question) and question.option == "signs":
            signs = {code: sign for code, sign in signs.items() if code not in question.candidates}
        self._show_template(
            "answers", answers=_describe_options(options), signs=signs, sign_titles=SIGN_TITLES
        )


class PreviewView(TemplateView):
    """The first rows of the file, with buttons that select the header row and the columns."""

    def draw(self, upload: Upload) -> None:
        """Show the preview of `upload`, or nothing if it has none."""
        result = upload.result
        if result.question and result.sheet_previews:
            self._show_template(
                "sheet_previews",
                rows_by_sheet=result.sheet_previews,
                sheet_count=len(result.question.candidates),
            )
            return
        if (preview := result.preview) is None:
            self.clear()
            return
        width = max([len(preview.column_names), *(len(row.cells) for row in preview.rows)])
        names = [*preview.column_names, *[""] * width][: min(width, MAX_PREVIEW_COLUMNS)]
        header = upload.parameters.options.get("header")
        if header is None and preview.data_row_count is not None:
            header = preview.header_number or False
        candidates = {role: result.column_candidates.get(role) for role in COLUMN_ROLES}
        columns_by_role = {} if preview.is_matrix else result.columns_by_role
        variables = [name for name in names if result.omissions.get(name) == ""]
        self._show_template(
            "preview",
            preview=preview,
            column_names=names,
            has_more_columns=width > len(names),
            header=header,
            candidates_by_role={role: columns for role, columns in candidates.items() if columns},
            columns_by_role=columns_by_role,
            used_columns=[*columns_by_role.values(), *variables],
        )


class _Field(NamedTuple):
    option: str
    value: Any
    choices: dict[Any, str] | None  # titles by value, or None for a number input
    default_title: str = "Automatic"
    title: str = ""  # if it is not the option's usual one


class RowKindView(TemplateView):
    """Whether a table's rows are edges or observations, and the options of observations."""

    def draw(self, upload: Upload) -> None:
        """Show the choice, unless the file is not a table."""
        parameters, result = upload.parameters, upload.result
        if not (parameters.has_observations or (result.preview and result.preview.is_as_written)):
            self.clear()
            return
        options = parameters.options
        fields = [
            _Field("threshold", options.get("threshold"), None, "Keep all", "Smallest |r| kept"),
            _Field("method", options.get("method"), VALUE_TITLES["method"], "Pearson"),
        ]
        omissions = list(result.omissions.items()) if parameters.has_observations else []
        self._show_template(
            "row_kind",
            has_observations=parameters.has_observations,
            fields=fields if parameters.has_observations else [],
            option_titles=OPTION_TITLES,
            omissions=omissions[:_MAX_LISTED_VARIABLES],
            unlisted_count=len(omissions[_MAX_LISTED_VARIABLES:]),
        )


class SettingsView(TemplateView):
    """A control for each option that applies to the file."""

    def draw(self, upload: Upload, *, shows_error: bool) -> None:
        """Show the controls with the values of `upload`, and if `shows_error`, any error of it."""
        result = upload.result
        options = upload.parameters.options
        fields = []

        def add_select(option: str, values: Any, default_title: str = "Automatic") -> None:
            value = options.get(option)
            value = getattr(value, "name", value)
            values = [*values, *([] if value is None else [value])]
            if choices := {choice: format_value(option, choice) for choice in values}:
                fields.append(_Field(option, value, choices, default_title))

        def add_input(option: str, default_title: str) -> None:
            fields.append(_Field(option, options.get(option), None, default_title))

        add_select("sheet", result.sheet_names)
        if result.preview and result.preview.is_as_written:
            add_input("header", "No header" if options.get("header") is False else "Automatic")
        if upload.parameters.has_observations:
            for option in "variables_in_rows", "decimal", "encoding":
                add_select(option, VALUE_TITLES[option])
        else:
            for option in COLUMN_OPTIONS:
                add_select(option, result.column_candidates.get(option, []))
            add_input("midpoint", "0")
            add_input("threshold", "Keep all")
            for option in "unsigned", "directed", "conflicts", "two_mode", "encoding":
                add_select(option, VALUE_TITLES[option])
            add_select("nodes", result.sheet_names if len(result.sheet_names) > 1 else [], "None")
        has_error = shows_error and not (upload.is_reading or result.question)
        error = format_error(result.error, result.parameters.options) if has_error else ""
        self._show_template("settings", fields=fields, option_titles=OPTION_TITLES, error=error)


def _describe_options(options: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    """Return the name, title and formatted value of each option."""
    return [
        (option, OPTION_TITLES[option], format_value(option, value))
        for option, value in options.items()
    ]


def _list_choices(question: Question, upload: Upload) -> list[tuple[str, Any, str]]:
    """Return the option, value and title of each button that answers `question`."""
    if question.is_array_layout:
        return [
            ("sign", question.candidates[0], "Each row is an edge"),
            ("two_mode", False, "It is a matrix"),
        ]
    if question.option == "missing":
        answers = zip(question.missing_answers, ["Yes, missing", "No, real values"], strict=False)
        return [("missing", value, title) for value, title in answers]
    row_label = upload.result.preview.row_label if upload.result.preview else "Row"

    def format_choice(value: Any) -> str:
        if question.option == "header":
            return f"{row_label} {value} is the header" if value else "There is no header"
        if question.option == "midpoint":
            return f"{value:g} is neutral" if value else "Every edge is positive"
        return format_value(question.option, value)

    if question.option == "signs":
        return []
    return [(question.option, value, format_choice(value)) for value in question.candidates]


def _suggest_midpoint(question: Question) -> float | None:
    """Return the middle of the codes if they may be a rating scale."""
    if question.option != "signs":
        return None
    numbers = [number for code in question.candidates if (number := parse_code(code)) is not None]
    if len(numbers) < max(len(question.candidates), _MIN_RATING_LEVELS) or min(numbers) < 0:
        return None
    return (min(numbers) + max(numbers)) / 2
