import pytest

from explorer.signed.inference import runner


@pytest.fixture
def evaluated_spans(monkeypatch):
    """The span of each batch that the runner has evaluated, with None for the network itself."""
    spans = []
    evaluate_batch = runner.evaluate_batch

    def record_span(plan, span, stop):
        spans.append(span)
        return evaluate_batch(plan, span, stop)

    monkeypatch.setattr(runner, "evaluate_batch", record_span)
    return spans
