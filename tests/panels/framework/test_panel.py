from explorer.panels import GrowthPanel


def test_rounding_error_of_slider_causes_no_refresh(monkeypatch):
    panel = GrowthPanel(p=0.6)
    refreshes = []
    monkeypatch.setattr(panel, "refresh_views", refreshes.append)
    panel.controls["p"].value = 0.6000000000000001
    assert refreshes == []
    panel.controls["p"].value = 0.65
    assert refreshes == [{"p"}]
    panel.close()
