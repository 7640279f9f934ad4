"""The *Try this* guide: steps that set a panel's controls and say what to notice."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from explorer.core.templating import render_template
from explorer.panels.framework.context import ViewContext
from explorer.panels.framework.frontend import InteractiveHTML
from explorer.panels.framework.terms import mark_terms, prevent_sign_breaks

_UNDO_KEY = "undo"
_DIRECTION_KEY = "direction"


class GuideStep(NamedTuple):
    """One step. `notice` must be true of the panel's defaults, overridden by `settings`.

    The notice disappears when a setting changes, unless `variable_settings` has its name.
    `target` is a CSS selector for what the notice is about. A narrow page offers to show it.
    """

    title: str
    notice: str
    settings: Mapping[str, Any]
    variable_settings: tuple[str, ...] = ()
    target: str = ""


class Guide(InteractiveHTML):
    """A button for each step, and one that returns to the settings from before the first.

    `directed_steps` replace `steps` while direction is in use. Until then, a further button starts
    the first of them.

    The page dismisses it, and remembers that, in `static/guide.js`.
    """

    def __init__(
        self,
        context: ViewContext,
        steps: Sequence[GuideStep],
        *,
        directed_steps: Sequence[GuideStep] = (),
        get_settings: Callable[[], dict[str, Any]],
        get_defaults: Callable[[], dict[str, Any]],
        on_step: Callable[[GuideStep], None],
    ) -> None:
        super().__init__()
        self.steps = self._undirected_steps = steps
        self._directed_steps = directed_steps
        self.step_index: int | None = None
        self._context = context
        self._get_settings = get_settings
        self._get_defaults = get_defaults
        self._on_step = on_step
        self._step_settings: dict[str, Any] = {}
        self._undo_settings: dict[str, Any] | None = None
        self.on("pick", context.wrap_callback(self._on_pick))
        self._render_steps()

    def set_directed(self, is_directed: bool) -> None:
        """Offer the steps that go with `is_directed`."""
        steps = (self._directed_steps if is_directed else ()) or self._undirected_steps
        if steps is not self.steps:
            self.steps = steps
            self.step_index = None
            self._render_steps()

    def start_step(self, index: int, steps: Sequence[GuideStep] = ()) -> None:
        """Apply `steps[index]`, and show its notice. `steps` defaults to those on offer."""
        step = (steps or self.steps)[index]
        undo_settings = self._get_settings() if self.step_index is None else self._undo_settings
        self._context.apply(**self._get_defaults() | dict(step.settings))
        self._on_step(step)
        settings = self._get_settings()
        self._step_settings = {
            name: value for name, value in settings.items() if name not in step.variable_settings
        }
        self.step_index = index
        self._undo_settings = undo_settings
        self._render_steps()

    def discard_stale_notice(self) -> None:
        """End the current step if the settings that its notice describes have changed."""
        if self.step_index is None or self._step_settings.items() <= self._get_settings().items():
            return
        self.step_index = None
        self._render_steps()

    def discard_undo(self, is_obsolete: Callable[[Mapping[str, Any]], bool]) -> None:
        """Remove the undo button if `is_obsolete` is true of the settings that it would restore."""
        if self._undo_settings and is_obsolete(self._undo_settings):
            self._undo_settings = None
            self._render_steps()

    def _on_pick(self, key: str) -> None:
        if key == _DIRECTION_KEY:
            self.start_step(0, self._directed_steps)
        elif key != _UNDO_KEY:
            self.start_step(int(key))
        elif settings := self._undo_settings:
            self.step_index = self._undo_settings = None
            self._render_steps()
            self._context.apply(**settings)

    def _render_steps(self) -> None:
        notice = "" if self.step_index is None else self.steps[self.step_index].notice
        offers_direction = self._directed_steps and self.steps is not self._directed_steps
        self.value = render_template(
            "framework/guide.html.j2",
            steps=self.steps,
            step_index=self.step_index,
            notice=prevent_sign_breaks(mark_terms(notice)),
            direction_key=offers_direction and _DIRECTION_KEY,
            undo_key=self._undo_settings and _UNDO_KEY,
        )
