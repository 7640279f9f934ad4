"""Several visitors at once on one server. `benchmarks.classroom` times a whole class."""

import asyncio
import contextlib

from tests.browser import harness
from tests.support.expected_views import compute_views
from tests.support.light_client import LightClient, run_clients

# Some visitors share a seed or a σ, and so a cached result, and some do not.
SEEDS_AND_SIGMAS = [(1, 0.5), (1, 0.5), (1, 1.5), (2, 0.5), (3, 2.5)]


def list_view_keys(seed, sigma):
    return [("table", "toy", seed), ("curve", sigma, 50), ("loop", sigma, 50)]


def test_simultaneous_visitors_each_get_their_own_numbers():
    expected_keys = [list_view_keys(*settings) for settings in SEEDS_AND_SIGMAS]
    views = compute_views(key for keys in expected_keys for key in keys)

    async def visit_page(url, barrier, seed, sigma):
        table_key, *strauss_keys = list_view_keys(seed, sigma)
        async with contextlib.aclosing(LightClient()) as client:
            await client.open_page(f"{url}?tab=balance&balance.dataset=toy&balance.seed={seed}")
            await client.wait_for_view(views[table_key])
            await client.open_tab("Strauss model")
            await client.wait_until(lambda: client.has_control("σ"))
            await client.move_slider("σ", sigma)
            for key in strauss_keys:
                await client.wait_for_view(views[key])
            await barrier.wait()
            assert client.errors == []
            return {key for key, view in views.items() if await client.shows_view(view)}

    async def run_class(url):
        barrier = asyncio.Barrier(len(SEEDS_AND_SIGMAS))
        return await asyncio.gather(*(visit_page(url, barrier, *each) for each in SEEDS_AND_SIGMAS))

    with harness.serve_dashboard() as server:
        assert run_clients(run_class(server.url)) == list(map(set, expected_keys))
