"""What one student of the classroom benchmark does, and how long each step takes."""

import asyncio
import collections
import contextlib
import math
import random
import time

LINK_QUERY = "?tab=balance&balance.dataset=toy"
ARRIVAL_SECONDS = 10
MOVE_COUNT = 5

_LINK_SEED = 1
_OWN_SEED_PERIOD = 8  # one student in this many enters another seed
_THINK_SECONDS = (2, 6)
_DEFAULT_SIGMA = 1.0
_MAX_SIGMA = 3
_MIN_SIGMA_CHANGE = 0.1
_DRAG_STEP_SECONDS = 0.05
_NODE_COUNT = 50
_LARGE_NODE_COUNT = 500


class Student:
    """A seeded plan, and the results of following it with `client`.

    `latencies` has a list of seconds for each step. A step that never ended has infinity.
    """

    def __init__(self, index, student_count, drag_step_count=1):
        rng = random.Random(index)
        self.client = None
        self.views = {}
        self.latencies = collections.defaultdict(list)
        self.failures = []
        self.is_stale = False
        self.superseded_loop_count = 0
        self._arrival_delay = ARRIVAL_SECONDS * index / max(student_count - 1, 1)
        has_own_seed = index % _OWN_SEED_PERIOD == _OWN_SEED_PERIOD // 2
        self._seed = 100 + index if has_own_seed else _LINK_SEED
        self._drag_step_count = drag_step_count
        self._think_seconds = [rng.uniform(*_THINK_SECONDS) for _ in range(MOVE_COUNT + 1)]
        self._sigmas = [_DEFAULT_SIGMA]
        while len(self._sigmas) <= MOVE_COUNT:
            sigma = round(rng.uniform(0, _MAX_SIGMA), 2)
            if abs(sigma - self._sigmas[-1]) >= _MIN_SIGMA_CHANGE:
                self._sigmas.append(sigma)
        self._final_views = []
        self._final_sigma = None

    def list_view_keys(self):
        """Return the keys that `views` must have, which are those of `compute_views`."""
        return [
            ("table", "toy", _LINK_SEED),
            ("table", "bitcoin-alpha", self._seed),
            ("curve", _DEFAULT_SIGMA, _LARGE_NODE_COUNT),
            *((kind, sigma, _NODE_COUNT) for kind in ("curve", "loop") for sigma in self._sigmas),
        ]

    async def run_balance_test(self, url):
        """Arrive, open the share link, and pick Bitcoin-Alpha as soon as its table is complete."""
        await asyncio.sleep(self._arrival_delay)
        with self._time_step("bitcoin table"):
            with self._time_step("first table"):
                await self.client.open_page(url + LINK_QUERY)
                await self.client.wait_for_view(self.views["table", "toy", _LINK_SEED])
            if self._seed != _LINK_SEED:
                await self.client.expand_section("Advanced")
                await self.client.enter_number("Seed", self._seed)
            await self.client.select_option("Dataset", "Bitcoin-Alpha")
            self._final_views = [self.views["table", "bitcoin-alpha", self._seed]]
            await self.client.wait_for_view(self._final_views[0])

    async def explore_sigma(self):
        """Open the Strauss tab and move σ. Only after the last move, wait for the loop."""
        await self._open_strauss_tab()
        await asyncio.sleep(self._think_seconds[1])
        for move_index in range(1, MOVE_COUNT + 1):
            previous_sigma, sigma = self._sigmas[move_index - 1 : move_index + 1]
            await self._drag_towards(previous_sigma, sigma)
            start_time = time.perf_counter()
            with self._time_step("curve"):
                await self.client.move_slider("σ", sigma)
                await self.client.wait_for_view(self.views["curve", sigma, _NODE_COUNT])
            if move_index < MOVE_COUNT:
                await self._watch_loop(sigma, start_time, self._think_seconds[move_index + 1])
        with self._time_step("loop", start_time):
            await self.client.wait_for_view(self.views["loop", sigma, _NODE_COUNT])
        self._final_views += [
            self.views["curve", sigma, _NODE_COUNT],
            self.views["loop", sigma, _NODE_COUNT],
        ]
        self._final_sigma = sigma

    async def start_epinions_rewiring(self):
        self._final_views = []
        await self.client.select_option("Null model", "Rewire")
        await self.client.select_option("Dataset", "Epinions")

    async def start_large_model(self):
        await self._open_strauss_tab()
        await self.client.move_slider("N, nodes", _LARGE_NODE_COUNT)
        self._final_views.append(self.views["curve", _DEFAULT_SIGMA, _LARGE_NODE_COUNT])
        await self.client.wait_for_view(self._final_views[-1])

    async def check_final_state(self):
        """Set `is_stale` if a late update has replaced a correct view, or moved the slider."""
        matches = [await self.client.shows_view(view) for view in self._final_views]
        if self._final_sigma is not None:
            sigma = await self.client.get_slider_value("σ")
            matches.append(math.isclose(sigma, self._final_sigma, abs_tol=1e-9))
        self.is_stale = not all(matches)

    async def _open_strauss_tab(self):
        await asyncio.sleep(self._think_seconds[0])
        with self._time_step("strauss tab"):
            await self.client.open_tab("Strauss model")
            await self.client.wait_for_view(self.views["curve", _DEFAULT_SIGMA, _NODE_COUNT])

    async def _drag_towards(self, start, end):
        for step_index in range(1, self._drag_step_count):
            sigma = start + (end - start) * step_index / self._drag_step_count
            await self.client.move_slider("σ", round(sigma, 2))
            await asyncio.sleep(_DRAG_STEP_SECONDS)

    async def _watch_loop(self, sigma, start_time, seconds):
        """Think for `seconds`, and record the loop's latency if it finishes meanwhile."""
        deadline = asyncio.get_running_loop().time() + seconds
        try:
            async with asyncio.timeout_at(deadline):
                await self.client.wait_for_view(self.views["loop", sigma, _NODE_COUNT])
            self.latencies["loop"].append(time.perf_counter() - start_time)
        except TimeoutError:
            self.superseded_loop_count += 1
        await asyncio.sleep(deadline - asyncio.get_running_loop().time())

    @contextlib.contextmanager
    def _time_step(self, name, start_time=None):
        start_time = start_time or time.perf_counter()
        self.latencies[name].append(math.inf)
        yield
        self.latencies[name][-1] = time.perf_counter() - start_time
