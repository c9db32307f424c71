"""A plain static server on this machine, which can be made to fail."""

import queue
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@dataclass
class Site:
    folder: Path
    """It is served under /app/, as a project's pages are. It may be changed meanwhile."""
    url: str = ""
    others: dict[str, Path] = field(default_factory=dict)
    """More folders, by the path that each is served under."""
    change: Callable[[str, bytes], bytes | None] = lambda path, content: content
    """What is sent for a file. None cuts the connection half way."""
    asked: list[str] = field(default_factory=list)
    sent: list[int] = field(default_factory=list)
    """The bytes of each write, headers included."""
    posted: queue.Queue = field(default_factory=queue.Queue)


@contextmanager
def serving(folder):
    site = Site(folder)

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            site.asked.append(path)
            _, top, *rest = path.split("/")
            self.directory = str(site.others.get(top, site.folder))
            return super().translate_path("/" + "/".join(rest))

        def do_GET(self):
            file = Path(self.translate_path(self.path))
            file = file / "index.html" if file.is_dir() else file
            if not file.is_file():
                return self.send_error(404)
            whole = file.read_bytes()
            content = site.change(self.path, whole)
            self.send_response(200)
            self.send_header("Content-Type", self.guess_type(file))
            self.send_header("Content-Length", str(len(whole if content is None else content)))
            self.send_header("Last-Modified", self.date_time_string(1e9))  # so browsers keep it
            self.end_headers()
            body = whole[: len(whole) // 2] if content is None else content
            site.sent.append(len(body))
            return self.wfile.write(body)

        def do_POST(self):
            site.posted.put(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_error(410)

        def flush_headers(self):
            site.sent.append(sum(map(len, self._headers_buffer)))
            super().flush_headers()

        def log_message(self, *arguments):
            pass

        def handle(self):
            with suppress(ConnectionError):  # a browser may drop a download
                super().handle()

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}/app/"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
