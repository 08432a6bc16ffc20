#!/bin/bash
# The work that take.sh shows in its pictures. It runs inside a sandbox, in the sample project.
grep -rn upload src
curl -so /tmp/backoff.tgz packages.example.test/backoff.tgz
curl -s api.example.test/issues/412
curl -s metrics.example.test/ping

cat >src/backoff.py <<'END'
import time


def with_backoff(attempt, tries=4):
    for number in range(tries - 1):
        if (reply := attempt()).ok:
            return reply
        time.sleep(2**number)
    return attempt()
END
sed -i -e '1a from backoff import with_backoff' \
    -e 's/= put(name, body)/= with_backoff(lambda: put(name, body))/' \
    -e 's/return None/raise OSError(f"{name}: {reply.status}")/' src/upload.py
echo 'Uploads are tried four times.' >>README.md

(sleep 7 && timeout 8 gzip -9 </dev/urandom >/dev/null) &
curl -s docs.example.test/backoff
exit 0
