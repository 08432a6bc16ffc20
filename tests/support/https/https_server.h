#pragma once

#include "core/base/text/json.h"
#include "tests/support/cli/running.h"
#include "tests/support/world/temp_folder.h"

namespace paddock::test {

/// A web server on ports 443 and 80 of the test world's public address, with an authority of its own.
class HttpsServer {
public:
    /// `script` is Python that may define `handle(request)`, which returns true if it has replied. See
    /// server.py for what a request offers, and for the replies that need no script.
    explicit HttpsServer(const std::string& script = {},
                         const std::vector<std::string>& names = {"api.example.test", "docs.example.test",
                                                                  "other.example.test"});

    /// For network.ca_file.
    std::string caFile() const { return m_folder.path("ca.pem"); }
    /// Each as {method, path, headers, body, size, sha256, tls, connection}, logged before its reply. Header
    /// names are in lower case, and `body` is the first megabyte.
    std::vector<Json> requests() const;

private:
    TempFolder m_folder;
    Running m_python;
};

} // namespace paddock::test
