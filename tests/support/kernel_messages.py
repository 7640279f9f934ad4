"""Jupyter messages in the binary WebSocket subprotocol that browsers use."""

import datetime
import itertools
import json
import struct
import uuid

SUBPROTOCOL = "v1.kernel.websocket.jupyter.org"
_HEADER, _PARENT_HEADER, _CONTENT, _FIRST_BUFFER = 1, 2, 4, 5  # indices of a frame's parts


class Message:
    """A received frame. A part is parsed only on access, as most are never needed."""

    def __init__(self, frame):
        self._frame = frame
        [offset_count] = struct.unpack_from("<Q", frame)
        self._offsets = struct.unpack_from(f"<{offset_count}Q", frame, 8)

    @property
    def message_type(self):
        return self._parse_part(_HEADER)["msg_type"]

    @property
    def parent_id(self):
        return self._parse_part(_PARENT_HEADER).get("msg_id")

    @property
    def content(self):
        return self._parse_part(_CONTENT)

    @property
    def buffers(self):
        spans = itertools.pairwise(self._offsets[_FIRST_BUFFER:])
        return [self._frame[start:end] for start, end in spans]

    def _parse_part(self, index):
        return json.loads(self._frame[self._offsets[index] : self._offsets[index + 1]].decode())


def encode_message(session_id, message_type, content, metadata=None):
    """Return the ID and the frame of a new message on the shell channel."""
    header = {
        "date": datetime.datetime.now(datetime.UTC).isoformat(),
        "msg_id": str(uuid.uuid4()),
        "msg_type": message_type,
        "session": session_id,
        "username": "",
        "version": "5.2",
    }
    parts = [
        b"shell",
        *(json.dumps(each).encode() for each in (header, {}, metadata or {}, content)),
    ]
    offset_count = len(parts) + 1
    offsets = itertools.accumulate(map(len, parts), initial=8 * (offset_count + 1))
    table = struct.pack(f"<{offset_count + 1}Q", offset_count, *offsets)
    return header["msg_id"], b"".join([table, *parts])
