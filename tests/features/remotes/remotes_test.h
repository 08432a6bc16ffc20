#pragma once

#include "tests/support/cli/box_test.h"
#include "tests/support/https/https_server.h"

#include <optional>

namespace paddock::test {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// The bare repository `app.git` with five commits, a colleague who pushes to it, and real servers for it.
class RemotesTest : public BoxTest {
protected:
    static constexpr auto password = "made-up-pa55word-0123";
    static constexpr auto httpsUrl = "https://api.example.test/app.git";

    RemotesTest();

    /// OpenSSH on port 22 of docs.example.test. It takes the key `server/key`, which the user's git has.
    void serveSsh();
    /// `git http-backend` on api.example.test. With `isPublic`, only a push needs the password.
    void serveHttps(bool isPublic = false);
    std::string sshUrl(const std::string& repository = "app.git") const;

    /// Makes the project a clone.
    void clone(const std::string& url, const std::string& options = {}) const;
    /// A script that must succeed, in the project and in the colleague's clone. `commit FILE` is there too.
    std::string onHost(const std::string& script) const;
    std::string colleague(const std::string& script) const;
    /// The colleague pushes a commit to main. Returns its id, as a line.
    std::string advance(const std::string& file) const;

    Running begin(const std::string& script, const std::string& sandbox = "box") const;
    Outcome attempt(const std::string& script) const { return begin(script).finish(); }
    /// Starts "box", and lets it fetch for the run.
    void startGranted(const Words& options = {}) const;
    /// Differs once any file of the user's repository does.
    std::string repositoryState() const;

    TempFolder server;
    std::optional<Running> sshd;
    std::optional<HttpsServer> https;
};

} // namespace paddock::test
