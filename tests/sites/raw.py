"""A server on loopback that answers with exact bytes, for answers that no HTTP library would write."""

import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer


class RawSite(ThreadingTCPServer):
    """`answers` maps a path to bytes, or to a function of the request's head. Each answer ends its connection."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, answers, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.answers = answers
        self.paths = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, path="/"):
        return "http://{}:{}{}".format(*self.server_address, path)


class _Handler(StreamRequestHandler):
    def handle(self):
        with suppress(OSError):  # a client leaves as soon as it dislikes an answer
            head = b"".join(iter(lambda: self.rfile.readline().strip(b"\r\n"), b""))
            if head:
                self.server.paths.append(path := head.split()[1].decode())
                answer = self.server.answers.get(path, b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
                self.wfile.write(answer(head) if callable(answer) else answer)
