# shellcheck shell=bash
# The sample that the guide follows: the project ~/shop, and a mock model that has Claude Code work on it.

make_project() {
    mkdir -p ~/shop/src ~/shop/tests
    cd ~/shop || exit
    echo '# shop' >README.md
    printf '%s\n' .env __pycache__ >.gitignore
    echo 'DATABASE_URL=postgres://localhost/shop' >.env
    echo requests >requirements.txt
    cat >src/upload.py <<'END'
MAX_BYTES = 20_000_000


def upload(put, name, body):
    """Sends one file, and returns its receipt."""
    reply = put(name, body)
    if not reply.ok:
        return None
    return reply.json()


def is_allowed(body):
    return len(body) <= MAX_BYTES
END
    cat >tests/test_upload.py <<'END'
import unittest

from src.upload import is_allowed


class Upload(unittest.TestCase):
    def test_small_files_are_allowed(self):
        self.assertTrue(is_allowed(b"x"))
END
    git config --global user.name dev
    git config --global user.email dev@example.test
    git init -qb main
    git add .
    git commit -qm 'Add uploads'
}

# start_model MOCKS ADDRESS: serves the model and two sites. A prompt with the word "uploads" gets the steps below.
start_model() {
    mkdir -p ~/web/docs.example.test ~/.config/paddock
    echo 'Retry with a growing pause.' >~/web/docs.example.test/retries
    cp "$1/mock_internet.py" ~/web
    sed 's/\\bdo-/\\b/' "$1/mock_models.py" >~/web/mock_models.py
    python3 - >~/web/scripts.json <<'END'
import json, os

backoff = '''import time


def with_backoff(attempt, tries=4):
    for number in range(tries - 1):
        if (reply := attempt()).ok:
            return reply
        time.sleep(2**number)
    return attempt()
'''
edit = r"""sed -i -e '1i from .backoff import with_backoff\n' \
  -e 's/= put(name, body)/= with_backoff(lambda: put(name, body))/' src/upload.py"""
print(json.dumps({"uploads": [
    {"shell": "grep -n 'put(' src/*.py"},
    {"write": os.path.expanduser("~/shop/src/backoff.py"), "text": backoff},
    {"shell": "curl -s https://docs.example.test/retries"},
    {"shell": edit},
    {"shell": "echo 'export UPLOAD_TRIES=4' > .envrc"},
    {"shell": "python3 -B -m unittest discover tests"},
    "A failed upload is now tried four times, with a growing pause. The tests pass.",
]}))
END
    python3 ~/web/mock_internet.py "$2" ~/web api.anthropic.com {docs,api}.example.test >~/web/log 2>&1 &
    echo "network.ca_file = '$HOME/web/ca.pem'" >~/.config/paddock/paddock.toml
    export ANTHROPIC_API_KEY=sk-ant-api03-MadeUp0Key1For2The3Manual
}
