"""The panel's settings, converted to the arguments of `explorer.strauss`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from explorer import strauss
from explorer.core.validation import validate_float
from explorer.strauss.free_energy.scans import MAX_FREE_ENERGY_NODES


class SliderRange(NamedTuple):
    """The limits and the step of a slider."""

    minimum: float
    maximum: float
    step: float


SLIDER_RANGES = {
    "n": SliderRange(10, 500, 1),
    "theta": SliderRange(-1.0, 3.0, 0.01),
    "sigma": SliderRange(0.0, 3.0, 0.01),
}
MAX_ALPHA = 10.0
MAX_PINS = 6
LOOP_POINT_COUNT = 51  # values of α in each direction
PREVIEW_POINT_COUNT = 26  # every second α of the loop, including both ends

# Limits on the number of Metropolis steps. A longer simulation is shortened.
_MAX_LOOP_STEPS = 5e9
_MAX_RUN_STEPS = 1e8
_RUN_LENGTH_FACTOR = 5  # the length of a run at one α, relative to one point of the loop
_MIN_SWEEPS = 2

# A loop of more steps than the first limit follows a coarse preview of at most the second.
_MAX_STEPS_WITHOUT_PREVIEW = 300_000_000
_MAX_PREVIEW_STEPS = 40_000_000


class RunLength(NamedTuple):
    """The numbers of measured and of discarded sweeps at one α."""

    sweeps: int
    burn_in: int


@dataclass(frozen=True)
class Parameters:
    """An immutable snapshot of the settings, which a background task can read safely."""

    model: strauss.Model
    alpha: float
    quantity: str
    start: str
    view: str
    pins: tuple[strauss.Model, ...]
    is_zoomed: bool
    locates_transition: bool
    seed: int
    replica_count: int
    loop_length: RunLength  # of each point of the hysteresis loop
    run_length: RunLength  # of a run at `alpha`
    is_loop_shortened: bool

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """Convert the panel's `settings`, and shorten simulations that exceed the step limits."""
        model = strauss.Model(
            settings["n"],
            theta=settings["theta"],
            sigma=settings["sigma"],
            disorder_seed=settings["disorder_seed"],
        )
        requested_length = RunLength(settings["sweeps"], settings["burn_in"])
        requested_steps = model.n_pairs * (requested_length.sweeps + requested_length.burn_in)
        max_point_steps = _MAX_LOOP_STEPS / (2 * LOOP_POINT_COUNT * settings["replicas"])
        loop_length = _scale_length(requested_length, min(1, max_point_steps / requested_steps))
        run_factor = min(_RUN_LENGTH_FACTOR, _MAX_RUN_STEPS / requested_steps)
        return cls(
            model=model,
            alpha=settings["alpha"],
            quantity=settings["quantity"],
            start=settings["start"],
            view=settings["view"],
            pins=decode_pins(settings["pins"]),
            is_zoomed=settings["zoom"],
            locates_transition=settings["transition"] and model.n <= MAX_FREE_ENERGY_NODES,
            seed=settings["seed"],
            replica_count=settings["replicas"],
            loop_length=loop_length,
            run_length=_scale_length(requested_length, run_factor),
            is_loop_shortened=loop_length.sweeps < requested_length.sweeps,
        )

    @property
    def can_simulate_landscape(self) -> bool:
        """Whether the model is small enough for `strauss.estimate_free_energy`."""
        return self.model.n <= MAX_FREE_ENERGY_NODES

    @property
    def loop_options(self) -> dict[str, Any]:
        """The keyword arguments of `strauss.sweep`."""
        return {"replicas": self.replica_count, **self.loop_length._asdict(), "seed": self.seed}

    @property
    def preview_length(self) -> RunLength | None:
        """The length of each point of the loop's coarse preview, or None for a short loop."""
        loop_sweeps = sum(self.loop_length)
        loop_steps = 2 * LOOP_POINT_COUNT * self.replica_count * loop_sweeps * self.model.n_pairs
        if loop_steps <= _MAX_STEPS_WITHOUT_PREVIEW:
            return None
        max_sweeps = _MAX_PREVIEW_STEPS // (2 * PREVIEW_POINT_COUNT * self.model.n_pairs)
        total_sweeps = min(loop_sweeps, max_sweeps)
        # Most sweeps are burn-in, so that a point does not average over the relaxation to its α.
        sweeps = max(total_sweeps // 3, _MIN_SWEEPS)
        return RunLength(sweeps, total_sweeps - sweeps)

    @property
    def run_options(self) -> dict[str, Any]:
        """The keyword arguments of `strauss.compare_starts` and `strauss.backbone`."""
        return {**self.run_length._asdict(), "seed": self.seed}

    @property
    def family(self) -> list[strauss.Model]:
        """The pinned models, followed by the current one unless it is pinned."""
        # Encoding drops `disorder_seed` and rounds, so that the model can equal its own pin.
        [current_model] = decode_pins(encode_pins([self.model]))
        return list(dict.fromkeys([*self.pins, current_model]))


def encode_pins(models: Iterable[strauss.Model]) -> str:
    """Return the value of the `pins` setting for `models`."""
    return "~".join(f"{model.n}_{model.theta:g}_{model.sigma:g}" for model in models)


def decode_pins(text: str) -> tuple[strauss.Model, ...]:
    """Invert `encode_pins`. Raise ValueError for a model outside `SLIDER_RANGES`."""
    pins = text.split("~") if text else []
    if len(pins) > MAX_PINS:
        raise ValueError(f"pins must have at most {MAX_PINS} entries; got {len(pins)}.")
    return tuple(dict.fromkeys(_decode_pin(pin) for pin in pins))


def _decode_pin(pin: str) -> strauss.Model:
    try:
        n, theta, sigma = pin.split("_")
        values: dict[str, Any] = {"n": int(n), "theta": float(theta), "sigma": float(sigma)}
    except ValueError:
        raise ValueError(
            f"Each entry of pins must be N_θ̄_σ, such as 50_2_0.5; got {pin!r}."
        ) from None
    for name, value in values.items():
        validate_float(name, value, SLIDER_RANGES[name].minimum, SLIDER_RANGES[name].maximum)
    return strauss.Model(**values)


def _scale_length(length: RunLength, factor: float) -> RunLength:
    return RunLength(max(int(factor * length.sweeps), _MIN_SWEEPS), int(factor * length.burn_in))
