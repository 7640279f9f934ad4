"""Pajek .net files, and .paj projects that have one network.

networkx's reader is not used. Without any warning, it merges the networks of a project file, merges
nodes that share a label, and interprets the neighbors in an *Arcslist as weights.
"""

import re
import sys
from dataclasses import replace
from typing import Any

from explorer.core.formatting import format_value_list
from explorer.signed.attribute_columns import TIME, WEIGHT
from explorer.signed.reading import limits
from explorer.signed.reading.edge_table import EdgeTable
from explorer.signed.reading.encoding import decode_text
from explorer.signed.reading.errors import NoSignsError
from explorer.signed.reading.format_detection import Format
from explorer.signed.reading.matrix_tables import build_text_matrix_table
from explorer.signed.reading.options import ReadOptions
from explorer.signed.reading.parsers.graph_builder import (
    LABEL,
    TIME_MARKS,
    UNNAMED_RELATION,
    GraphBuilder,
    format_relation_name,
    parse_numeral,
)
from explorer.signed.reading.parsers.pajek_syntax import (
    Section,
    list_start_times,
    split_sections,
    split_tokens,
    unquote_token,
)
from explorer.signed.reading.parsers.pajek_vertices import (
    add_vertices,
    parse_parameters,
    parse_vertex_number,
)
from explorer.signed.reading.tabular.rows import collect_cells
from explorer.signed.reading.tabular.tokenizer import WHITESPACE, tokenize_lines

_RELATION = "relation"
_DEFAULT_WEIGHT = 1
_NON_NETWORK_KEYWORDS = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_RELATION_PATTERN = re.compile(
    r'(?::\s*(?P<number>\d+)\s*(?P<name>[^%]*?|".*")|(?P<quoted>".*"))\s*(%.*)?'
)
_RELATION_PREFIX_PATTERN = re.compile(r"(\d+)\s*:\s*")  # as in "2: 1 3"
_DRAWING_PARAMETERS = frozenset(
    "w c p s a ap lp lr lphi lc la fos font h1 h2 a1 a2 k1 k2".split()  # noqa: SIM905
)


def parse_pajek(content: bytes, options: ReadOptions) -> EdgeTable:
    """Parse one network. An edge with time marks has one row for each of its intervals."""
    limits.check_decoded_byte_count(len(content), Format.PAJEK.value)
    text = decode_text(content, options.encoding)
    builder = GraphBuilder(len(content) + sys.getsizeof(text), options)
    sections = split_sections(text)
    del text  # the sections hold a copy if it has carriage returns
    return _PajekParser(sections, builder, options).parse()


class _PajekParser:
    def __init__(
        self, sections: list[Section], builder: GraphBuilder, options: ReadOptions
    ) -> None:
        self._options = options
        self._builder = builder
        self._sections = _select_network_sections(sections)
        self._vertices = add_vertices(
            self._builder, _get_vertices_section(self._sections), sections
        )
        self._relation_names: dict[int, str] = {}
        self._has_relations = False
        self._has_weights = False

    def parse(self) -> EdgeTable:
        matrix_lines = [s.line_number for s in self._sections if s.keyword == "*matrix"]
        for section in self._sections:
            if section.keyword in ("*arcs", "*edges", "*arcslist", "*edgeslist"):
                self._add_lines(section, self._parse_relation(section))
            elif section.keyword == "*matrix":
                relation = self._parse_relation(section)
                if relation is None and len(matrix_lines) > 1:
                    relation = f"matrix {matrix_lines.index(section.line_number) + 1}"
                self._add_matrix(section, relation)
            elif section.keyword != "*vertices" and any(section.iter_lines()):
                raise ValueError(
                    f"Line {section.line_number}: edges are read from *Arcs, *Edges, their lists "
                    f"and *Matrix, and not from this {section.keyword}."
                )
        table = self._builder.build_table(self._vertices.labels)
        rows = table.rows
        if TIME_MARKS in rows:
            rows[TIME_MARKS] = rows[TIME_MARKS].fillna("")  # "always" is a period too
        if self._has_relations:
            rows[_RELATION] = rows[_RELATION].fillna(UNNAMED_RELATION)
        elif not self._has_weights and len(rows):
            rows = rows.drop(columns=WEIGHT)
        return replace(table, rows=rows, relation_column=_RELATION if self._has_relations else None)

    def _parse_relation(self, section: Section) -> str | None:
        """Return the relation that a line such as `*Arcs :1 "likes"` names, if any."""
        match = _RELATION_PATTERN.fullmatch(section.argument_text)
        if match is None:
            return None
        if match["quoted"]:
            return format_relation_name(unquote_token(match["quoted"]))
        if name := unquote_token(match["name"]):
            self._relation_names[int(match["number"])] = name
        return self._get_relation_name(match["number"])

    def _get_relation_name(self, number: str) -> str:
        return format_relation_name(self._relation_names.get(int(number), str(int(number))))

    def _add_lines(self, section: Section, section_relation: str | None) -> None:
        directed = section.keyword.startswith("*arcs")
        is_list = section.keyword.endswith("list")
        for line_number, line in section.iter_lines():
            relation = section_relation
            if prefix := _RELATION_PREFIX_PATTERN.match(line):
                relation, line = self._get_relation_name(prefix[1]), line[prefix.end() :]
            if is_list and relation is None and not self._options.unsigned:
                raise NoSignsError(
                    f"Line {section.line_number}: this {section.keyword} has no signs, because it "
                    'has neither weights nor a relation, such as :1 "likes".'
                )
            source, *tokens = split_tokens(line_number, line) or [""]
            if is_list:
                for target in tokens:
                    values = {WEIGHT: _DEFAULT_WEIGHT}
                    self._add_edge(line_number, (source, target), directed, relation, values)
                continue
            target = tokens.pop(0) if tokens else ""
            for values in self._parse_edge_values(line_number, tokens):
                self._add_edge(line_number, (source, target), directed, relation, values)

    def _parse_edge_values(self, line_number: int, tokens: list[str]) -> list[dict[str, Any]]:
        """Return the attributes of each row, from the tokens that follow the endpoints."""
        marks = [token for token in tokens if token[0] == "["]
        tokens = [token for token in tokens if token[0] != "["]
        weight: Any = _DEFAULT_WEIGHT
        # The weight is optional, and "name value" pairs may follow it.
        if tokens and (len(tokens) % 2 or not isinstance(parse_numeral(tokens[0]), str)):
            weight = parse_numeral(tokens.pop(0).strip('"'))
            self._has_weights = True
        values = {WEIGHT: weight}
        if tokens:
            for name, value in parse_parameters(tokens, _DRAWING_PARAMETERS).items():
                is_reserved = name in (WEIGHT, TIME_MARKS) or (name == TIME and marks)
                values[f"{name} (2)" if is_reserved else LABEL if name == "l" else name] = value
        if not marks:
            return [values]
        return [
            values | {TIME: start and parse_numeral(start), TIME_MARKS: " ".join(marks)}
            for mark in marks
            for start in list_start_times(line_number, mark)
        ]

    def _add_matrix(self, section: Section, relation: str | None) -> None:
        numbers, _, first_mode_count = self._vertices
        row_numbers = numbers[: first_mode_count or None]
        column_numbers = numbers[first_mode_count:]
        lines = tokenize_lines(section.iter_lines(), WHITESPACE)
        cells = collect_cells(lines, len(column_numbers), "Line")
        if not len(cells):
            return
        if len(cells) != len(row_numbers):
            raise ValueError(
                f"Line {section.line_number}: the *Matrix must have {len(row_numbers):,} rows; "
                f"got {len(cells):,}."
            )
        options = replace(self._options, two_mode=bool(first_mode_count))
        table = build_text_matrix_table(cells, "Line", options, row_numbers, column_numbers)
        self._has_weights = True
        for line_number, source, target, cell in table.rows.itertuples():
            endpoints = str(source), str(target)
            values = {WEIGHT: parse_numeral(cell)}
            self._add_edge(line_number, endpoints, bool(table.directed), relation, values)

    def _add_edge(
        self,
        line_number: int,
        endpoints: tuple[str, str],
        directed: bool,
        relation: str | None,
        values: dict[str, Any],
    ) -> None:
        numbers, _, first_mode_count = self._vertices
        source = parse_vertex_number(line_number, endpoints[0], numbers)
        target = parse_vertex_number(line_number, endpoints[1], numbers)
        boundary = numbers.start + first_mode_count
        if first_mode_count and (source < boundary) == (target < boundary):
            raise ValueError(
                f"Line {line_number}: vertices {source} and {target} are in the same mode, but "
                "*Vertices declares a two-mode network."
            )
        if relation is not None:
            values[_RELATION] = relation
            self._has_relations = True
        self._builder.add_edge(line_number, str(source), str(target), directed, values)


def _select_network_sections(sections: list[Section]) -> list[Section]:
    """Return the sections of the file's networks, without its partitions and vectors."""
    network_sections = []
    is_in_network = True
    for section in sections:
        if section.keyword == "*network" or section.keyword in _NON_NETWORK_KEYWORDS:
            is_in_network = section.keyword == "*network"
        if is_in_network:
            network_sections.append(section)
    return network_sections


def _get_vertices_section(sections: list[Section]) -> Section:
    matches = [section for section in sections if section.keyword == "*vertices"]
    if not matches:
        raise ValueError("The Pajek file has no *Vertices line.")
    if len(matches) > 1:
        names = [section.argument_text for section in sections if section.keyword == "*network"]
        name_list = f" ({format_value_list(names)})" if names else ""
        raise ValueError(
            f"The file holds {len(matches)} networks{name_list}. "
            "Save the one that you want as a .net file by itself."
        )
    return matches[0]
