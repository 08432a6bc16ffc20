"""The program behind test::MockGitHub: as much of GitHub's API as the real gh needs, over real repositories."""

import io
import json
import re
import socketserver
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

Object = dict[str, Any]
TOKEN = Path("token").read_text()
TIME = "2026-01-01T00:00:00Z"
pulls: list[Object] = []
requests: list[str] = []
settings: Object = {}
lock = threading.Lock()


class RefusedError(Exception):
    pass


def git(repository: str, *arguments: str) -> str:
    command = ["git", "-C", f"{repository}.git", "-c", "user.name=GitHub", "-c", "user.email=forge@example.test"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, check=False).stdout.strip()


def tip(repository: str, branch: str) -> str:
    return git(repository, "rev-parse", "-q", "--verify", f"refs/heads/{branch}")


def connection(nodes: list[Object]) -> Object:
    return {"nodes": nodes, "pageInfo": {"hasNextPage": False}, "totalCount": len(nodes)}


def follow(pull: Object) -> None:
    """Checks belong to a commit, so a push leaves none."""
    head = tip(pull["from"], pull["branch"])
    if pull["state"] == "OPEN" and head != pull["head"]:
        git(pull["into"], "fetch", str(Path(pull["from"] + ".git").resolve()), pull["branch"])
        pull.update(head=head, checks=[], commits=git(pull["into"], "rev-list", head, "^" + pull["base"]).split())


def check_node(index: int, check: Object) -> Object:
    if "context" in check:
        return {"__typename": "StatusContext", **check}
    return {
        "__typename": "CheckRun",
        "name": check["name"],
        "checkSuite": {"workflowRun": {"workflow": {"name": "CI"}}},
        "status": "COMPLETED" if check.get("conclusion") else "IN_PROGRESS",
        "conclusion": check.get("conclusion"),
        "startedAt": check.get("startedAt", TIME),
        "detailsUrl": f"https://github.com/acme/shop/actions/runs/7/job/{index}",
    }


def pull_node(pull: Object, query: str) -> Object:
    follow(pull)
    checks = connection([check_node(index, check) for index, check in enumerate(pull["checks"])])
    node = {
        "id": str(pull["number"]),
        "number": pull["number"],
        "url": f"https://github.com/{pull['into']}/pull/{pull['number']}",
        "title": pull["title"],
        "state": pull["state"],
        "isDraft": pull["draft"],
        "baseRefName": pull["base"],
        "headRefName": pull["branch"],
        "headRefOid": pull["head"],
        "headRepositoryOwner": {"login": pull["from"].split("/")[0]},
        "isCrossRepository": pull["from"] != pull["into"],
        "mergeable": "MERGEABLE",
        "mergeStateStatus": "CLEAN",
        "reviewDecision": pull.get("decision"),
        "reviews": connection(pull.get("reviews", [])),
        "comments": connection(pull.get("comments", [])),
        "commits": connection([{"commit": {"oid": commit}} for commit in reversed(pull["commits"])]),
        "statusCheckRollup": {"nodes": [{"commit": {"statusCheckRollup": {"contexts": checks}}}]},
    }
    return {key: value for key, value in node.items() if re.search(rf"\b{key}\b", query)}


def create(given: Object) -> Object:
    into = given["repositoryId"]
    owner, _, branch = given["headRefName"].rpartition(":")
    source = f"{owner}/{into.split('/')[1]}" if owner else into
    if not tip(source, branch) or not tip(into, given["baseRefName"]):
        raise RefusedError("Head sha can't be blank, Base ref must be a branch")
    pull = {"number": 412 + len(pulls), "into": into, "from": source, "branch": branch, "base": given["baseRefName"]}
    pull.update(title=given["title"], body=given["body"], draft=given["draft"], state="OPEN", head="")
    pulls.append(pull)
    return pull_node(pull, "id url")


def squash(pull: Object) -> None:
    follow(pull)
    into, base = pull["into"], pull["base"]
    tree = git(into, "merge-tree", "--write-tree", base, pull["head"])
    commit = git(into, "commit-tree", tree, "-p", base, "-m", pull["title"])
    if not commit:
        raise RefusedError("Pull Request is not mergeable")
    git(into, "update-ref", f"refs/heads/{base}", commit)
    pull["state"] = "MERGED"
    if settings.get("deletes_branches"):
        git(pull["from"], "update-ref", "-d", f"refs/heads/{pull['branch']}")


def numbered(number: Any) -> Object:
    for pull in pulls:
        if pull["number"] == int(number):
            return pull
    raise RefusedError(f"Could not resolve to a PullRequest with the number of {number}.")


def mutate(query: str, given: Object) -> Object:
    if "createPullRequest" in query:
        return {"createPullRequest": {"pullRequest": create(given)}}
    pull = numbered(given["pullRequestId"])
    if "markPullRequestReadyForReview" in query:
        pull["draft"] = False
        return {"markPullRequestReadyForReview": {"pullRequest": {"id": str(pull["number"])}}}
    follow(pull)
    if given.get("expectedHeadOid", pull["head"]) != pull["head"]:
        raise RefusedError("Head branch was modified. Review and try the merge again.")
    pull["method"] = given["mergeMethod"]
    squash(pull)
    return {"mergePullRequest": {"clientMutationId": ""}}


def graphql(query: str, variables: Object) -> Object:
    if query.lstrip().startswith("mutation"):
        return mutate(query, variables["input"])
    if "__type(" in query:
        return {}
    owner, name = variables["owner"], variables.get("repo", variables.get("name"))
    into = f"{owner}/{name}"
    if "pullRequests(" in query:
        branch = variables.get("headRefName", variables.get("headBranch"))
        found = [pull for pull in reversed(pulls) if pull["into"] == into and pull["branch"] == branch]
        found = [pull for pull in found if pull["state"] in (variables.get("states") or [pull["state"]])]
        listed = connection([pull_node(pull, query) for pull in found])
        return {"repository": {"pullRequests": listed, "defaultBranchRef": {"name": "main"}}}
    if "pullRequest(" in query:
        return {"repository": {"pullRequest": pull_node(numbered(variables["pr_number"]), query)}}
    repository = {"id": into, "name": name, "owner": {"login": owner}, "viewerPermission": "WRITE"}
    return {"repository": {**repository, "defaultBranchRef": {"name": "main"}}}


def timed(log: str) -> str:
    return "".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in log.split("\n"))


def actions(path: str) -> Any:
    checks = pulls[-1]["checks"]
    if found := re.fullmatch(r"jobs/(\d+)(/logs)?", path):
        check = checks[int(found[1])]
        if found[2]:
            return timed("Setting up\n" + check["log"] + "\nCleaning up orphan processes").encode()
        steps = [{"name": "Set up", "number": 1, "conclusion": "success"}]
        steps.append({"name": "Test", "number": 2, "conclusion": "failure"})
        return {"id": int(found[1]), "run_id": 7, "name": check["name"], "status": "completed", "steps": steps}
    if path == "runs/7/logs":
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for check in checks:
                archive.writestr(f"{check.get('name')}/1_Set up.txt", timed("Setting up"))
                archive.writestr(f"{check.get('name')}/2_Test.txt", timed(check.get("log", "")))
        return packed.getvalue()
    ended = all(check.get("conclusion") or "context" in check for check in checks)
    status = "completed" if ended else "in_progress"
    return {"id": 7, "workflow_id": 1, "name": "CI", "status": status, "created_at": TIME}


def control(order: Object) -> Object:
    """The test's own way in."""
    settings.update(order.get("settings", {}))
    if "number" in order:
        pull = numbered(order["number"])
        follow(pull)
        if order["change"].get("state") == "MERGED":
            squash(pull)
        pull.update(order["change"])
    for pull in pulls:
        follow(pull)
    return {"pulls": pulls, "requests": requests}


class Request(BaseHTTPRequestHandler):
    def answer(self, body: bytes) -> tuple[int, Any]:
        path = self.path.partition("?")[0]
        if path == "/control":
            return 200, control(json.loads(body))
        requests.append(f"{self.headers['Host']}{path}")
        if self.headers["Authorization"] != f"token {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if path == "/graphql":
            try:
                return 200, {"data": graphql(**{"variables": {}, **json.loads(body)})}
            except RefusedError as refusal:
                return 200, {"errors": [{"message": str(refusal)}]}
        if found := re.search(r"/pulls/(\d+)/comments$", path):
            return 200, numbered(found[1]).get("on_lines", [])
        if path.endswith(f"/commits/{pulls[-1]['head']}/status"):
            return 200, {"statuses": [check for check in pulls[-1]["checks"] if "context" in check]}
        if "/actions/" in path:
            return 200, actions(path.partition("/actions/")[2])
        return 404, {"message": "Not Found"}

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with lock:
            status, value = self.answer(body)
            data = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(value, bytes) else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self) -> None:
        self.do_POST()

    def log_message(self, *_: Any) -> None:
        pass


server = socketserver.ThreadingUnixStreamServer("api.sock", Request)
print("ready", flush=True)
server.serve_forever()
