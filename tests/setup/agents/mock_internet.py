"""Usage: mock_internet.py ADDRESS FOLDER HOST...

Serves the hosts over HTTPS, and the same as a plain gateway on 127.0.0.1:4000, in the test's own network namespace: the providers' models and
logins, and otherwise the files of FOLDER/HOST. It makes FOLDER/ca.pem, reads the models' scripts from
FOLDER/scripts.json, and logs each request to FOLDER/requests.jsonl.
"""

import base64
import http.server
import json
import pathlib
import ssl
import subprocess
import sys
import threading
import urllib.parse
from collections.abc import Callable

import mock_models

ADDRESS, FOLDER, HOSTS = sys.argv[1], pathlib.Path(sys.argv[2]), sys.argv[3:]
LOG_LOCK = threading.Lock()


def make_certificates() -> None:
    new = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    authority = ["-subj", "/CN=Mock root", "-keyout", "ca.key", "-out", "ca.pem", "-addext", "keyUsage=keyCertSign"]
    server = ["-subj", "/CN=Mock", "-keyout", "server.key", "-out", "server.pem", "-CA", "ca.pem", "-CAkey", "ca.key"]
    server += ["-addext", "basicConstraints=CA:false"]
    server += ["-addext", "subjectAltName=" + ",".join("DNS:" + host for host in HOSTS)]
    for arguments in (authority, server):
        subprocess.run(new + arguments, cwd=FOLDER, check=True, capture_output=True)


def login_tokens() -> str:
    account = {"chatgpt_plan_type": "plus", "chatgpt_account_id": "account", "chatgpt_user_id": "user"}
    claims = {"email": "user@example.test", "exp": 4000000000, "https://api.openai.com/auth": account}
    head, body = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({}, claims))
    token = f"{head}.{body}.subscription"
    terms = {"expires_in": 86400, "scope": "user:profile user:inference"}
    return json.dumps({"id_token": token, "access_token": token, "refresh_token": "single-use", **terms})


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, format: str, *args: object) -> None:
        pass

    def read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def answer(self, host: str, path: str, body: bytes) -> tuple[int, str, str | bytes]:
        def ask(model: Callable[[mock_models.Object, mock_models.Object], str]) -> str:
            return model(json.loads(body), json.loads((FOLDER / "scripts.json").read_text()))

        # Codex then turns to plain requests at once.
        if self.headers.get("Upgrade"):
            return 426, "text/plain", ""
        if path.endswith("/v1/messages"):
            return 200, "text/event-stream", ask(mock_models.anthropic)
        if path.endswith("/responses"):
            return 200, "text/event-stream", ask(mock_models.openai)
        if path.endswith(":streamGenerateContent"):
            return 200, "text/event-stream", f"data: {ask(mock_models.google)}\n\n"
        # Gemini CLI then fetches a page by itself.
        if b'"urlContext"' in body:
            return 400, "application/json", "{}"
        if path.endswith(":generateContent"):
            return 200, "application/json", ask(mock_models.google)
        if path.endswith("/oauth/token"):
            return 200, "application/json", login_tokens()
        if path.endswith("/accounts/check"):
            routing = {"workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT"}
            return 200, "application/json", json.dumps({"accounts": [{"id": "account", **routing}]})
        file = FOLDER / host / path.lstrip("/")
        if file.is_file():
            return 200, "application/octet-stream", file.read_bytes()
        return 404, "text/plain", ""

    def serve(self) -> None:
        host, path, body = self.headers["Host"], urllib.parse.urlsplit(self.path).path, self.read_body()
        key = next(filter(None, map(self.headers.get, ("x-api-key", "x-goog-api-key", "authorization"))), "")
        entry = {"host": host, "path": path, "key": key, "body": body.decode(errors="replace")}
        with LOG_LOCK, open(FOLDER / "requests.jsonl", "a") as log:
            print(json.dumps(entry), file=log)
        status, kind, content = self.answer(host, path, body)
        content = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = serve


def main() -> None:
    make_certificates()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(FOLDER / "server.pem", FOLDER / "server.key")
    server = http.server.ThreadingHTTPServer((ADDRESS, 443), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    gateway = http.server.ThreadingHTTPServer(("127.0.0.1", 4000), Handler)
    threading.Thread(target=gateway.serve_forever, daemon=True).start()
    print("ready", flush=True)
    server.serve_forever()


main()
