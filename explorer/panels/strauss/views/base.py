"""The base classes of the Strauss views."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from ipywidgets import Widget

from explorer.core.jobs import use_threads
from explorer.core.stop import Stop
from explorer.panels.framework.context import ViewContext
from explorer.panels.strauss.parameters import Parameters

_DEBOUNCE_SECONDS = 0.08


class View(ABC):
    """A `widget` that displays the model for the current parameters."""

    widget: Widget

    @abstractmethod
    def update(self, parameters: Parameters) -> None:
        """Respond to a change of the settings, without blocking."""


class TaskView(View):
    """A view of one task's result, which it recomputes only when its dependency key changes."""

    def __init__(self, context: ViewContext) -> None:
        self._runner = context.create_runner()
        self._dependency_key: object = None

    def update(self, parameters: Parameters) -> None:
        dependency_key = self.get_dependency_key(parameters)
        if dependency_key != self._dependency_key:
            self._dependency_key = dependency_key
            self.start_task(parameters)

    @abstractmethod
    def get_dependency_key(self, parameters: Parameters) -> object:
        """Return the values in `parameters` on which the result depends."""

    @property
    def is_busy(self) -> bool:
        """Whether the view's task is running."""
        return self._runner.is_busy

    @abstractmethod
    def start_task(self, parameters: Parameters) -> None:
        """Clear the stale result, and start computing the new one."""


def debounce_task[Result](
    task: Callable[[Parameters, Stop], Result], parameters: Parameters
) -> Callable[[Stop], Result]:
    """Bind `task` to `parameters` and delay it, so that a drag cancels it before it starts."""

    def run_task(stop: Stop) -> Result:
        with use_threads(0):
            stop.sleep(_DEBOUNCE_SECONDS)
        return task(parameters, stop)

    return run_task
