"""The program behind test::HttpsServer. Unless script.py replies, /echo returns the request, and the rest "hello"."""

import hashlib
import json
import runpy
import socketserver
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

KEPT = 1 << 20
defined = runpy.run_path("script.py")
script = defined.get("handle", lambda request: False)
log_lock = threading.Lock()


class Request(BaseHTTPRequestHandler):
    """Beyond its base: `body`, `entry` as it was logged, reply() and stream()."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, body, status=200, headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.begin(status, {"Content-Length": len(body), **(headers or {})})
        if self.command != "HEAD":
            self.wfile.write(body)
        return True

    def stream(self, pieces, status=200, headers=None):
        """Sends each piece as a chunk, as soon as it is made."""
        self.begin(status, {"Transfer-Encoding": "chunked", **(headers or {})})
        for piece in pieces:
            data = piece.encode() if isinstance(piece, str) else piece
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")
        return True

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def read_exactly(self, size):
        while size > 0:
            piece = self.rfile.read(min(size, KEPT))
            if not piece:
                raise ConnectionError("the body was cut short")
            size -= len(piece)
            yield piece

    def pieces(self):
        if "Transfer-Encoding" not in self.headers:
            yield from self.read_exactly(int(self.headers.get("Content-Length", 0)))
            return
        while size := int(self.rfile.readline(), 16):
            yield from self.read_exactly(size)
            self.rfile.readline()
        self.rfile.readline()

    def serve(self):
        self.body, size, digest = b"", 0, hashlib.sha256()
        for piece in self.pieces():
            self.body += piece[: KEPT - len(self.body)]
            size += len(piece)
            digest.update(piece)
        self.entry = {
            "method": self.command,
            "path": self.path,
            "headers": {name.lower(): value for name, value in self.headers.items()},
            "body": self.body.decode(errors="replace"),
            "size": size,
            "sha256": digest.hexdigest(),
            "tls": isinstance(self.connection, ssl.SSLSocket),
            "connection": self.client_address[1],
        }
        with log_lock, Path("requests.jsonl").open("a") as log:
            print(json.dumps(self.entry), file=log)
        if not script(self):
            self.reply(json.dumps(self.entry) if self.path.startswith("/echo") else "hello")

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = serve

    def log_message(self, *_):
        pass


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, address)


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("server.pem")
context.set_alpn_protocols(defined.get("PROTOCOLS", ["http/1.1"]))
plain, secure = Server((sys.argv[1], 80), Request), Server((sys.argv[1], 443), Request)
secure.socket = context.wrap_socket(secure.socket, server_side=True, do_handshake_on_connect=False)
threading.Thread(target=plain.serve_forever, daemon=True).start()
print("ready", flush=True)
secure.serve_forever()
