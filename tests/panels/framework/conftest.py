from typing import NamedTuple

import comm
import pytest


class Message(NamedTuple):
    type: str
    model_id: str
    data: dict


@pytest.fixture
def messages(monkeypatch):
    """The messages that the widgets of this test send to a page."""
    sent = []

    class RecordingComm(comm.DummyComm):
        def publish_msg(self, msg_type, data=None, **_options):
            sent.append(Message(msg_type, self.comm_id, data))

    monkeypatch.setattr(comm, "create_comm", RecordingComm)
    return sent
