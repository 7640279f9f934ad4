"""A TCP proxy on loopback that counts bytes, and can fail as a wireless network does."""

import contextlib
import socket
import socketserver
import threading


class Proxy(socketserver.ThreadingTCPServer):
    """Forwards each connection to `target_port`, until `go_offline` is called.

    `byte_counts` has both directions, with HTTP and WebSocket headers.
    """

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        self._target_port = target_port
        self.byte_counts = {"http": 0, "websocket": 0}
        self._count_lock = threading.Lock()
        self._is_offline = False
        self._sockets = []
        self._silenced_sockets = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        for client, server in self._sockets:
            _disconnect(client, server)

    def go_offline(self, *, delivers_requests=False):
        """Refuse new connections, and leave the open ones half open for good.

        With `delivers_requests`, those lose only what the server sends.
        """
        self._is_offline = True
        for client, server in self._sockets:
            self._silenced_sockets |= {server} if delivers_requests else {client, server}

    def go_online(self):
        """Accept new connections."""
        self._is_offline = False

    def finish_request(self, client, _address):
        if self._is_offline:
            return
        with socket.create_connection(("127.0.0.1", self._target_port)) as server:
            self._sockets.append((client, server))
            head = client.recv(1 << 16, socket.MSG_PEEK)
            protocol = "websocket" if b"upgrade: websocket" in head.lower() else "http"
            arguments = server, client, protocol
            threading.Thread(target=self._forward, args=arguments, daemon=True).start()
            self._forward(client, server, protocol)

    def _forward(self, source, destination, protocol):
        with contextlib.suppress(OSError):
            destination.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            while data := source.recv(1 << 16):
                with self._count_lock:
                    self.byte_counts[protocol] += len(data)
                if destination in self._silenced_sockets and data.startswith(b"GET "):
                    _disconnect(source, destination)  # or each idle connection would cost a timeout
                elif source not in self._silenced_sockets:
                    destination.sendall(data)
        if source not in self._silenced_sockets:
            _disconnect(source, destination)


def _disconnect(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
