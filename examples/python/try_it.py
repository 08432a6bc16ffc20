"""Runs a script in a sandbox of the current project. Start the daemon first: paddock daemon start"""

import base64
import json
import os
import socket
import subprocess
from typing import Any


class Paddock:
    def __init__(self) -> None:
        status = subprocess.check_output(["paddock", "daemon", "status", "--json"])
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(json.loads(status)["state"] + "/run/api.sock")
        self.stream = connection.makefile("rw", encoding="utf-8")

    def call(self, method: str, **params: Any) -> Any:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        print(json.dumps(request), file=self.stream, flush=True)
        while "id" not in (reply := json.loads(self.stream.readline())):
            pass  # a notification
        if "error" in reply:
            raise RuntimeError(f"{reply['error']['data']['type']}: {reply['error']['message']}")
        return reply["result"]


paddock = Paddock()
context = {"cwd": os.getcwd(), "env": dict(os.environ)}
name = paddock.call("sandbox.create", context=context, idle=True, ask=False, keep="never")["sandbox"]["name"]
try:
    script = b"echo $((6 * 7)) > answer.txt; echo written; sleep 600"
    paddock.call("file.upload", sandbox=name, path="/tmp/job.sh", data=base64.b64encode(script).decode())
    result = paddock.call(
        "sandbox.exec", sandbox=name, context=context, command=["sh", "/tmp/job.sh"], capture=True, timeout_ms=2000
    )
    print(result["stdout"].strip(), result["exit_code"], result["error"]["type"])
    print(base64.b64decode(paddock.call("file.download", sandbox=name, path="answer.txt")["data"]).decode(), end="")
finally:
    paddock.call("sandbox.stop", sandbox=name)
