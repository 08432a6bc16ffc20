#include "tests/support/https/https_server.h"

#include "core/base/text/words.h"
#include "core/network/http/certificates.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"

#include <nlohmann/json.hpp>

namespace paddock::test {
namespace {

constexpr std::string_view serverProgram =
#include "server.inc"
    ;

Running launchServer(const TempFolder& folder, const std::string& script,
                     const std::vector<std::string>& names)
{
    std::vector<policy::Host> hosts;
    hosts.reserve(names.size());
    for (const auto& name : names)
        hosts.push_back(must(policy::Host::parse(name)));
    const auto authority = must(http::Identity::newAuthority("Test authority"));
    const auto server = must(authority.issue(hosts));
    folder.write("ca.pem", authority.certificatePem());
    folder.write("server.pem", server.keyPem() + server.certificatePem());
    folder.write("script.py", script);
    folder.write("requests.jsonl", "");
    return {{"/usr/bin/python3", folder.write("server.py", serverProgram), publicAddress},
            {{"PATH", "/usr/bin:/bin"}},
            folder.path()};
}

} // namespace

HttpsServer::HttpsServer(const std::string& script, const std::vector<std::string>& names)
    : m_python(launchServer(m_folder, script, names))
{
    m_python.await("ready\n");
}

std::vector<Json> HttpsServer::requests() const
{
    const std::string log = m_folder.read("requests.jsonl");
    std::vector<Json> all;
    for (const auto& line : text::split(log.substr(0, log.rfind('\n') + 1), '\n'))
        all.push_back(must(text::decodeJson(line)));
    return all;
}

} // namespace paddock::test
