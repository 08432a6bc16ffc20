#include "core/supervisor/sandboxes/mock_files.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/json.h"

#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

constexpr std::size_t largestMockFile = 8 << 20;

/// Follows no link, since a repository could point one at any of the user's files.
Result<std::string> readMockFile(const std::string& project, const std::string& file)
{
    const auto folder = TRY(sys::openFolder(project));
    const auto handle = TRY(sys::openBeneath(folder.get(), file, O_PATH));
    if (!S_ISREG(TRY(sys::statAt(handle.get())).st_mode))
        return fail(Error::Code::Invalid, "it is not a regular file");
    return sys::readFile(sys::fdPath(handle.get()), largestMockFile);
}

} // namespace

void readMockFiles(policy::Policy& policy, const std::string& project)
{
    for (auto& [rule, origin] : policy.network.http) {
        if (rule.mock.file.empty())
            continue;
        if (auto body = readMockFile(project, rule.mock.file)) {
            rule.mock.body = std::move(*body);
            continue;
        }
        const std::string message =
            "Paddock: the mock at " + origin.words() + " needs " + text::visible(rule.mock.file) +
            " to be a file of the project, with no link in its path, of at most 8 MB.";
        rule.mock = {.status = 500, .body = text::encodeJson({{"message", message}}) + '\n'};
    }
}

} // namespace paddock::supervisor
