import pytest

from explorer.core.memory import Memory
from explorer.server import admission
from explorer.server.admission import VisitorSlots

GB = 10**9


class FakeKernelManager(dict):
    """The number of connections, by kernel ID."""

    def kernel_model(self, kernel_id):
        return {"connections": self[kernel_id]}


@pytest.fixture(autouse=True)
def set_memory(monkeypatch):
    def set_memory(total, available):
        monkeypatch.setattr(admission, "measure_memory", lambda: Memory(total, available))

    set_memory(64 * GB, 64 * GB)
    return set_memory


@pytest.fixture
def kernels():
    return FakeKernelManager()


def open_page(slots, kernels, browser_id, kernel_id):
    slot = slots.acquire_slot(browser_id)
    slot.kernel_id, slot.is_rendering = kernel_id, False
    kernels[kernel_id] = 1


@pytest.mark.parametrize(
    ("total_gb", "kernel_mb", "expected"),
    [(16, 70, 60), (4, 70, 42), (2, 70, 20), (16, 250, 48), (8, 250, 24), (0.5, 70, 1)],
)
def test_default_limit_fits_memory(set_memory, monkeypatch, total_gb, kernel_mb, expected):
    set_memory(int(total_gb * GB), 0)
    monkeypatch.setattr(admission, "KERNEL_BYTES", kernel_mb * 10**6)
    assert admission.compute_default_max_visitors() == expected


def test_slot_counts_once_from_request_until_kernel_ends(kernels):
    slots = VisitorSlots(2, kernels)
    first = slots.acquire_slot("ann")
    kernels["k1"] = 0  # started, but the handler does not know its ID yet
    assert slots.acquire_slot("bo")
    assert not slots.acquire_slot("cy")
    first.kernel_id, first.is_rendering = "k1", False
    assert not slots.acquire_slot("cy")
    del kernels["k1"]
    assert slots.acquire_slot("cy")


def test_closed_page_keeps_slot_for_its_browser_only(kernels):
    slots = VisitorSlots(1, kernels)
    open_page(slots, kernels, "ann", "k1")
    assert not slots.acquire_slot("ann")
    slots.reserve_slot("k1")
    del kernels["k1"]
    assert not slots.acquire_slot("bo")
    assert slots.acquire_slot("ann")
    assert not slots.acquire_slot("ann")


def test_reservation_expires(kernels, monkeypatch):
    monkeypatch.setattr(admission, "RESERVATION_SECONDS", 0)
    slots = VisitorSlots(1, kernels)
    open_page(slots, kernels, "ann", "k1")
    slots.reserve_slot("k1")
    assert slots.acquire_slot("bo")


def test_find_disconnected_kernel_ignores_other_browsers(kernels):
    slots = VisitorSlots(2, kernels)
    open_page(slots, kernels, "ann", "k1")
    open_page(slots, kernels, "bo", "k2")
    kernels["k2"] = 0
    assert slots.find_disconnected_kernel("ann") is None
    assert slots.find_disconnected_kernel("bo") == "k2"


def test_low_memory_refuses_all_but_first_visitor(kernels, set_memory):
    set_memory(64 * GB, GB // 10)
    slots = VisitorSlots(60, kernels)
    open_page(slots, kernels, "ann", "k1")
    assert not slots.acquire_slot("bo")
    assert not slots.is_at_limit
    set_memory(64 * GB, GB)
    assert slots.acquire_slot("bo")


def test_starting_kernels_count_against_available_memory(kernels, set_memory, monkeypatch):
    monkeypatch.setattr(admission, "KERNEL_BYTES", GB // 10)
    set_memory(64 * GB, GB)
    slots = VisitorSlots(60, kernels)
    assert sum(bool(slots.acquire_slot(str(index))) for index in range(20)) == 8
