"""Limiting the number of visitors, so that the server does not run out of memory."""

import time
from dataclasses import dataclass
from typing import Any

from explorer.core.memory import measure_memory
from explorer.server.kernel_config import CAN_FORK

DEFAULT_MAX_VISITORS = 60  # a class of forty, with second tabs and sleeping laptops
RESERVATION_SECONDS = 15.0  # how long a closed page's slot is kept for the same browser
KERNEL_BYTES = (70 if CAN_FORK else 250) * 10**6
_MIN_SYSTEM_BYTES = 600 * 10**6  # for the server and other programs; at least a quarter is kept
_MIN_AVAILABLE_BYTES = 200 * 10**6


def compute_default_max_visitors() -> int:
    """Return `DEFAULT_MAX_VISITORS`, or as many as the memory can hold if that is fewer."""
    total = measure_memory().total
    kernel_count = (total - max(_MIN_SYSTEM_BYTES, total // 4)) // KERNEL_BYTES
    return max(1, min(DEFAULT_MAX_VISITORS, kernel_count))


@dataclass(eq=False)
class Slot:
    """One page's entitlement to a kernel."""

    browser_id: str
    kernel_id: str | None = None
    is_rendering: bool = True
    reserved_until: float | None = None  # set once the page has closed


class VisitorSlots:
    """Counts pages from their request until their kernel ends.

    No method awaits, so the limit is exact for simultaneous requests. The kernel manager's count
    would lag, as it registers a kernel only once that has started.
    """

    def __init__(self, max_visitors: int, kernel_manager: Any) -> None:
        self.max_visitors = max_visitors
        self._kernel_manager = kernel_manager
        self._slots: list[Slot] = []

    @property
    def is_at_limit(self) -> bool:
        """Whether `max_visitors` slots are occupied."""
        return sum(map(self._is_occupied, self._slots)) >= self.max_visitors

    def acquire_slot(self, browser_id: str) -> Slot | None:
        """Return a new slot, or None if the server is full.

        It replaces a slot that is reserved for `browser_id`.
        """
        self._slots = [slot for slot in self._slots if self._is_occupied(slot)]
        reserved = [slot for slot in self._list_slots(browser_id) if slot.reserved_until]
        if reserved:
            self._slots.remove(reserved[0])
        elif self.is_at_limit or self._is_memory_exhausted():
            return None
        self._slots.append(Slot(browser_id))
        return self._slots[-1]

    def reserve_slot(self, kernel_id: str) -> None:
        """Keep the slot of a page that has closed for its browser, which may be reloading."""
        for slot in self._slots:
            if slot.kernel_id == kernel_id and not slot.reserved_until:
                slot.reserved_until = time.monotonic() + RESERVATION_SECONDS

    def has_slot(self, browser_id: str) -> bool:
        """Return whether any slot belongs to `browser_id`."""
        return bool(self._list_slots(browser_id))

    def find_disconnected_kernel(self, browser_id: str) -> str | None:
        """Return the ID of a kernel of this browser to which no page is connected."""
        for slot in self._list_slots(browser_id):
            if slot.is_rendering or slot.kernel_id not in self._kernel_manager:
                continue
            if not self._kernel_manager.kernel_model(slot.kernel_id)["connections"]:
                return slot.kernel_id
        return None

    def _list_slots(self, browser_id: str) -> list[Slot]:
        return [slot for slot in self._slots if slot.browser_id == browser_id]

    def _is_occupied(self, slot: Slot) -> bool:
        if slot.reserved_until:
            return time.monotonic() < slot.reserved_until
        return slot.is_rendering or slot.kernel_id in self._kernel_manager

    def _is_memory_exhausted(self) -> bool:
        if not self._slots:  # no visitor could leave, so waiting would not help
            return False
        # Kernels that are still starting have not yet allocated their memory.
        starting_count = 1 + sum(slot.is_rendering for slot in self._slots)
        return measure_memory().available < _MIN_AVAILABLE_BYTES + starting_count * KERNEL_BYTES
