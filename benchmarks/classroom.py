"""A class on one server: each student opens a share link, tests Bitcoin-Alpha, and moves σ.

The server has its default options, on loopback. Most students are light clients, and a few are
Chromium pages. A step ends when the page shows the library's numbers for that student's settings.
"""

import asyncio
import time

from benchmarks.chromium_client import ChromiumClient, launch_chromium
from benchmarks.classroom_report import Run, print_report
from benchmarks.installation import Installation
from benchmarks.processes import ProcessTree
from benchmarks.resource_monitor import ResourceMonitor
from benchmarks.student import LINK_QUERY, Student
from tests.browser import harness
from tests.support.expected_views import compute_views
from tests.support.light_client import LightClient, record_static_paths

SCENARIOS = {
    "plain": "all move σ",
    "heavy": "one runs Epinions with rewiring and one N = 500, while the others move σ",
}
_LAG_INTERVAL_SECONDS = 0.1
_FINAL_CHECK_DELAY_SECONDS = 2  # so that a late update arrives first


def open_teacher_page(server):
    """Open the share link once, as its author would, and return the paths of its static files."""
    with harness.launch_chromium() as browser:
        page = browser.new_page(viewport=harness.PROJECTOR_VIEWPORT)
        page.set_default_timeout(300_000)
        paths = record_static_paths(page, server.url + LINK_QUERY)
        page.get_by_text("1,000 of 1,000").wait_for()
        page.wait_for_load_state("networkidle")
        page.goto("about:blank")
    return list(paths)


async def run_phase(actions, timeout):
    """Run each student's action at once, and record its failure instead of raising it."""

    async def run_action(student, action):
        try:
            async with asyncio.timeout(timeout):
                await action(student)
        except Exception as error:
            student.failures.append(f"{action.__name__}: {error!r}")

    active_actions = [item for item in actions.items() if not item[0].failures]
    await asyncio.gather(*(run_action(student, action) for student, action in active_actions))


async def record_loop_lag(lags):
    """Record how late this process runs a timer, which bounds its own share of a latency."""
    while True:
        start_time = time.perf_counter()
        await asyncio.sleep(_LAG_INTERVAL_SECONDS)
        lags.append(time.perf_counter() - start_time - _LAG_INTERVAL_SECONDS)


async def run_class(server, students, static_paths, scenario, options):
    # The pages are spread evenly over the arrivals, and the last student is one of them.
    page_count = min(options.pages, len(students))
    page_indices = {len(students) * (rank + 1) // page_count - 1 for rank in range(page_count)}
    run = Run(students, [students[index] for index in page_indices])

    sigma_actions = dict.fromkeys(students, Student.explore_sigma)
    if scenario == "heavy":
        epinions_student, large_model_student, *_ = run.light_students
        sigma_actions[epinions_student] = Student.start_epinions_rewiring
        sigma_actions[large_model_student] = Student.start_large_model

    async def run_balance_test(student):
        await student.run_balance_test(server.url)

    async with launch_chromium() as browser:
        for student in run.light_students:
            student.client = LightClient(static_paths)
        for student in run.page_students:
            student.client = await ChromiumClient.create(browser)
        lag_task = asyncio.create_task(record_loop_lag(run.loop_lags))
        for name, actions in {
            "Tables": dict.fromkeys(students, run_balance_test),
            "σ": sigma_actions,
        }.items():
            with ResourceMonitor(server.process) as run.monitors[name]:
                await run_phase(actions, options.timeout)
        lag_task.cancel()

        await asyncio.sleep(_FINAL_CHECK_DELAY_SECONDS)
        await run_phase(dict.fromkeys(students, Student.check_final_state), options.timeout)
        if scenario == "heavy":
            run.long_run_progress = {
                "Epinions": epinions_student.client.models.get_text("te-progress"),
                "N = 500": large_model_student.client.models.get_text("te-loop"),
            }
        run.errors = [error for student in students for error in student.client.errors]
        run.server_log = server.log
    return run


def main(options):
    installation = Installation(options.command)
    views = {}
    for scenario in options.scenarios:
        students = [
            Student(index, options.visitors, options.drag_steps)
            for index in range(options.visitors)
        ]
        with installation.serve_dashboard() as server:
            # A seed's samples differ between releases, so each is checked against its own library.
            keys = [key for student in students for key in student.list_view_keys()]
            views = views or compute_views(keys, installation.python, installation.env)
            for student in students:
                student.views = views
            static_paths = open_teacher_page(server)
            ProcessTree(server.process).wait_until_idle()  # it is started before the class
            run = asyncio.run(run_class(server, students, static_paths, scenario, options))
        print_report(f"{options.visitors} visitors; {SCENARIOS[scenario]}", run)
