#include "tests/features/remotes/remotes_test.h"

namespace paddock::test {
namespace {

constexpr auto shellHelpers =
    R"(set -e; commit() { echo $1 $(date +%N) >>$1; git add $1; git commit -qm $1; }; )";

constexpr auto backendScript = R"py(
import base64, os, subprocess
def handle(request):
    path, _, query = request.path.partition("?")
    login = "Basic " + base64.b64encode(b"pat:" + PASSWORD.encode()).decode()
    if request.headers.get("Authorization") != login and (not PUBLIC or "receive-pack" in request.path):
        return request.reply("", 401, {"WWW-Authenticate": 'Basic realm="git"'})
    given = {"PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": ROOT, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "pat",
             "PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": request.command,
             "CONTENT_TYPE": request.headers.get("Content-Type", ""),
             "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
             "GIT_PROTOCOL": request.headers.get("Git-Protocol", "")}
    said = subprocess.run(["git", "http-backend"], input=request.body, env=given, capture_output=True).stdout
    head, _, body = said.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return request.reply(body, int(headers.pop("Status", "200").split()[0]), headers)
)py";

} // namespace

RemotesTest::RemotesTest()
{
    onHost("cd " + server.path() + R"(
        git init -q --bare app.git
        git -C app.git config uploadpack.allowFilter true
        git clone -q app.git colleague 2>/dev/null
        cd colleague
        for file in a b c d e; do commit $file; done
        git push -q origin main)");
}

#ifdef PADDOCK_TOOLS_PREFIX
void RemotesTest::serveSsh()
{
    onHost("cd " + server.path() + R"(
        ssh-keygen -qt ed25519 -N '' -f host
        ssh-keygen -qt ed25519 -N '' -f key
        echo docs.example.test $(cat host.pub) >known)");
    // As on most machines, it does not pass GIT_PROTOCOL on, so git speaks its first protocol.
    const auto settings = server.write(
        "sshd_config", std::string("ListenAddress ") + publicAddress + "\nHostKey " + server.path("host") +
                           "\nAuthorizedKeysFile " + server.path("key.pub") +
                           "\nStrictModes no\nPidFile none\nKexAlgorithms curve25519-sha256\n");
    sshd.emplace(
        Words{"/bin/sh", "-c", "exec " PADDOCK_TOOLS_PREFIX "/bin/sshd -D -e -f " + settings + " 2>&1"},
        sys::Environment(), "/");
    sshd->await("listening");
    const auto own = home.write(
        "ssh_config", "Host forge\nHostName docs.example.test\nHost *\nIdentityFile " + server.path("key") +
                          "\nUserKnownHostsFile " + server.path("known") + '\n');
    onHost("git config --global core.sshCommand 'ssh -F " + own + "'");
}
#endif

void RemotesTest::serveHttps(bool isPublic)
{
    https.emplace("ROOT = '" + server.path() + "'\nPASSWORD = '" + password +
                  "'\nPUBLIC = " + (isPublic ? "True" : "False") + backendScript);
    home.write(".git-credentials", std::string("https://pat:") + password + "@api.example.test\n");
    onHost("git config --global credential.helper store; git config --global http.sslCAInfo " +
           https->caFile());
}

std::string RemotesTest::sshUrl(const std::string& repository) const
{
    return "docs.example.test:" + server.path(repository);
}

void RemotesTest::clone(const std::string& url, const std::string& options) const
{
    onHost("git clone -q " + options + " '" + url + "' .");
}

std::string RemotesTest::onHost(const std::string& script) const
{
    const Outcome outcome = outside(shellHelpers + script);
    EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome;
    return outcome.out;
}

std::string RemotesTest::colleague(const std::string& script) const
{
    return onHost("cd " + server.path("colleague") + "; " + script);
}

std::string RemotesTest::advance(const std::string& file) const
{
    return colleague("commit " + file + "; git push -q origin main; git rev-parse HEAD");
}

Running RemotesTest::begin(const std::string& script, const std::string& sandbox) const
{
    return start({"exec", sandbox, "--", "bash", "-c", shellHelpers + script});
}

void RemotesTest::startGranted(const Words& options) const
{
    startBox("box", options);
    Running listing = begin("git ls-remote");
    const Json request = awaitRequest();
    EXPECT_EQ(request["kind"], "fetch");
    succeed({"approve", request["id"]});
    const Outcome outcome = listing.finish();
    EXPECT_EQ(outcome.status, 0) << outcome;
}

std::string RemotesTest::repositoryState() const
{
    return onHost("find .git -type f | sort | xargs cksum");
}

} // namespace paddock::test
