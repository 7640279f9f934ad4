"""Doing once what Voila repeats for each page: compiling templates and searching for assets."""

import functools
from collections.abc import Callable
from types import CodeType
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from voila import handler, notebook_renderer
from voila.exporter import VoilaExporter
from voila.utils import create_include_assets_functions, get_page_config

_code_by_key: dict[tuple[str, str], CodeType | None] = {}
_page_config: dict[str, Any] = {}


def install_render_cache() -> None:
    """Replace two of Voila's names in this process, as no setting selects them."""
    notebook_renderer.VoilaExporter = _CachingExporter
    handler.get_page_config = _get_cached_page_config


class _MemoryBytecodeCache(jinja2.BytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = _code_by_key.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        _code_by_key[bucket.key, bucket.checksum] = bucket.code


class _CachingExporter(VoilaExporter):
    def _create_environment(self) -> jinja2.Environment:
        environment: jinja2.Environment = super()._create_environment()
        environment.bytecode_cache = _MemoryBytecodeCache()
        return environment

    def _init_resources(self, resources: dict[str, Any]) -> dict[str, Any]:
        initialized: dict[str, Any] = super()._init_resources(resources)
        initialized.update(_get_asset_functions(self.template_name, self.base_url))
        return initialized


@functools.cache
def _get_asset_functions(template_name: str, base_url: str) -> dict[str, Callable[..., str]]:
    functions = create_include_assets_functions(template_name, base_url)
    return {name: functools.cache(function) for name, function in functions.items()}


def _get_cached_page_config(**options: Any) -> dict[str, Any]:
    """Return Voila's page configuration. `options` are constant, and each renderer copies it."""
    if not _page_config:
        _page_config.update(get_page_config(**options))
    return _page_config
