"""Waiting for background work. The timeouts only end a test that would otherwise hang."""

import time


def wait_until(condition, timeout=120, interval=0.01):
    """Poll `condition` until it is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition} is still false after {timeout} s"
        time.sleep(interval)
    return result


def wait_for_panel(panel, **settings):
    """Apply `settings`, wait for the panel's tasks, and assert that it shows no error."""
    panel.apply(**settings)
    panel.wait()
    assert panel.status.value == ""
    return panel
