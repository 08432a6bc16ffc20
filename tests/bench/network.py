"""What the gate costs, against nginx on the benchmark's own network."""

import json
import os
import statistics
import subprocess
import time
from contextlib import contextmanager
from functools import partial

from harness import HOME, QUICK, SITE, TOP, Row, but_paddock, duration, events, medians, run, small_project, ways

GIGABYTE = 10**9


@contextmanager
def site():
    root = TOP / "site"
    (root / "small").write_text("hello\n")
    with open(root / "large", "wb") as file:
        file.truncate(GIGABYTE)
    folders = "".join(f"{kind}_temp_path {root};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    certify = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={SITE}"]
    run([*certify, "-addext", f"subjectAltName=DNS:{SITE}", "-keyout", "key.pem", "-out", "site.pem"], root)
    tls = f"listen 443 ssl; ssl_certificate {root}/site.pem; ssl_certificate_key {root}/key.pem;"
    (root / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {root}/pid; events {{ worker_connections 900; }}"
        f"http {{ {folders} access_log off; sendfile on; server {{ listen 80; {tls} root {root}; }} }}"
    )
    with subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", root / "nginx.conf"]) as server:
        try:
            time.sleep(0.5)
            yield
        finally:
            server.terminate()


def clients(name):
    """For each way that can reach the site, a function that fetches a path and gives curl's own times."""
    project = small_project(name)
    every = ways(project)
    every["Paddock"][2:2] = ["--allow", SITE]
    (project / "fetch.sh").write_text(
        'curl --silent --show-error --fail --header "Connection: close" --output /dev/null'
        f' --write-out "%{{time_total}} %{{size_download}} %{{num_connects}}\\n" "http://{SITE}/$1?[1-$2]"\n'
    )

    def fetch(way, path, count):
        lines = [line.split() for line in run([*way, "sh", "fetch.sh", path, str(count)], project).splitlines()]
        size = str((TOP / "site" / path).stat().st_size)
        assert [line[1:] for line in lines] == [[size, "1"]] * count, lines[:5]
        return [float(line[0]) for line in lines]

    return {name: partial(fetch, every[name]) for name in ("Paddock", "bare", "srt")}


def download():
    def speed(fetch, count=1):
        return count / sum(fetch("large", count))

    with site():
        fetchers = clients("download")
        rate = medians({name: partial(speed, fetch) for name, fetch in fetchers.items()}, 5)
        tenfold = "" if QUICK else f"10 GB: {speed(fetchers['Paddock'], 10):.2f} GB/s"
    direct, srt = rate["Paddock"] / rate["bare"], rate["Paddock"] / rate["srt"]
    yield Row(
        "Download of 1 GB",
        f"{rate['Paddock']:.2f} GB/s",
        but_paddock(rate, lambda value: f"{value:.2f} GB/s"),
        "≥ 0.4 × direct, ≥ 3 × srt",
        f"{direct:.2f} ×, {srt:.1f} ×",
        direct >= 0.4 and srt >= 3,
        tenfold,
    )


def opened():
    """The way that an agent's requests with a key take: TLS is opened, the key put in, and the reply searched for it."""
    project = small_project("opened")
    authority = TOP / "site" / "site.pem"
    (project / "paddock.toml").write_text(
        f'[network]\nallow = ["{SITE}"]\nca_file = "{authority}"\n'
        f'[[secrets]]\nenv = "KEY"\nfrom = "env:KEY"\nhosts = ["{SITE}"]\n'
    )
    environment = os.environ | {"KEY": "made-up-key-0123456789"}
    script = 'curl -sSf -H "Authorization: Bearer $KEY" -o /dev/null -w "%{time_total}\\n" "$@"'
    inside = ["paddock", "run", "--rm", "--", "sh", "-c", script, "sh"]
    direct = ["sh", "-c", script, "sh", "--cacert", authority]

    def typical(way, path):
        times = run([*way, f"https://{SITE}/{path}"], project, env=environment)
        return statistics.median(map(float, times.split()))

    with site():
        run(["paddock", "trust"], project)
        for work, path in (("1 GB over HTTPS, with a secret", "large"), ("The same: a request, of 500", "small?[1-500]")):
            took = medians({"Paddock": partial(typical, inside, path), "bare": partial(typical, direct, path)}, 5)
            yield Row(work, duration(took["Paddock"]), but_paddock(took))
        listed = json.loads(run(["paddock", "secret", "ls", "--json"], project, env=environment))
        assert listed[0]["last_used"]["host"] == SITE, "the secret was never put in"


def connect():
    def typical(fetch, count=500):
        return statistics.median(fetch("small", count))

    with site():
        fetchers = clients("connect")
        took = medians({name: partial(typical, fetch) for name, fetch in fetchers.items()}, 5)
        kept = ["paddock", "run", "--name", "counted", "--allow", SITE, "--", "sh", "fetch.sh", "small", "500"]
        run(kept, HOME / "connect")
        assert len(events("counted", "connect")) == 500, "not every connection was recorded"
        run(["paddock", "rm", "--purge", "counted"])
        tenfold = "" if QUICK else f"5,000: {duration(typical(fetchers['Paddock'], 5000))}"
    ratio = took["Paddock"] / took["srt"]
    yield Row(
        "A new connection and one request, of 500",
        duration(took["Paddock"]),
        but_paddock(took),
        "≤ 0.33 × srt",
        f"{ratio:.2f} ×",
        ratio <= 1 / 3,
        tenfold,
    )


FLOOD = f"""
import socket
stalled = [socket.create_connection(("{SITE}", 80)) for _ in range(200)]
while True:
    with socket.create_connection(("{SITE}", 80)) as one:
        one.sendall(b"GET /small HTTP/1.0\\r\\nHost: {SITE}\\r\\n\\r\\n")
        one.recv(4096)
"""


def neighbour():
    with site():
        fetch = clients("neighbour")["Paddock"]
        alone = statistics.median(fetch("small", 2000))
        flooder = ["paddock", "run", "--detach", "--name", "flood", "--allow", SITE, "--", "python3", "-c", FLOOD]
        run(flooder, small_project("flood"))
        time.sleep(1)
        beside = statistics.median(fetch("small", 2000))
        states = {box["name"]: box["state"] for box in json.loads(run(["paddock", "ls", "--json"]))}
        assert states["flood"] == "running", states
        run(["paddock", "stop", "flood"])
        run(["paddock", "rm", "--purge", "flood"])
    yield Row("The same, while another sandbox floods its gate", duration(beside), {"alone": duration(alone)})
