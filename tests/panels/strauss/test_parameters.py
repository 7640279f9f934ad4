import math

import pytest

from explorer import strauss
from explorer.panels import StraussPanel
from explorer.panels.strauss.parameters import LOOP_POINT_COUNT, decode_pins, encode_pins

INVALID_PINS = {
    "5000_2_1": "n must be at most 500",
    "50_2_nan": "sigma must be a finite number",
    "50_2": "pins must be N_θ̄_σ, such as 50_2_0.5; got '50_2'",
    "~".join(["50_2_1"] * 7): "pins must have at most 6 entries; got 7",
}


def test_parameters_limit_step_count():
    panel = StraussPanel(shown=False, n=500, sweeps=5000, burn_in=5000, replicas=20)
    parameters = panel.get_parameters()
    pair_count = math.comb(500, 2)
    loop = parameters.loop_options
    assert 2 * LOOP_POINT_COUNT * 20 * (loop["sweeps"] + loop["burn_in"]) * pair_count <= 5e9
    run = parameters.run_options
    assert (run["sweeps"] + run["burn_in"]) * pair_count <= 1e8
    assert parameters.is_loop_shortened


def test_parameters_are_hashable():
    panel = StraussPanel(shown=False, pins="50_2_0")
    assert len({panel.get_parameters(), panel.get_parameters()}) == 1


def test_restore_settings_ignores_values_outside_limits():
    panel = StraussPanel(shown=False)
    for pins in INVALID_PINS:
        ignored_names = panel.restore_settings({"pins": pins, "alpha": "11", "n": "501"})
        assert ignored_names == ["pins", "alpha", "n"]


@pytest.mark.parametrize(("pins", "message"), INVALID_PINS.items())
def test_decode_pins_rejects_invalid_text(pins, message):
    with pytest.raises(ValueError, match=message):
        decode_pins(pins)


def test_decode_pins_inverts_encode_pins():
    models = (strauss.Model(10, theta=-0.5, sigma=0), strauss.Model(500, theta=2, sigma=1.25))
    assert encode_pins(models) == "10_-0.5_0~500_2_1.25"
    assert decode_pins(encode_pins(models)) == models
