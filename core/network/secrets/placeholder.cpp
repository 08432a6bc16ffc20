#include "core/network/secrets/placeholder.h"

#include "core/base/sys/files.h"

#include <algorithm>
#include <fmt/format.h>
#include <mutex>

namespace paddock::secrets {
namespace {

/// What providers put before every key, and clients check for. The first that matches counts.
constexpr std::string_view providerPrefixes[] = {"sk-ant-api03-", "sk-ant-oat01-", "sk-ant-admin01-",
                                                 "sk-ant-",       "sk-proj-",      "sk-svcacct-",
                                                 "sk-admin-",     "sk-or-v1-",     "sk-",
                                                 "sk_live_",      "sk_test_",      "rk_live_",
                                                 "rk_test_",      "github_pat_",   "ghp_",
                                                 "gho_",          "ghu_",          "ghs_",
                                                 "ghr_",          "glpat-",        "AIza",
                                                 "ya29.",         "xoxb-",         "xoxp-",
                                                 "xapp-",         "hf_",           "npm_",
                                                 "pypi-",         "gsk_",          "xai-",
                                                 "lin_api_",      "dop_v1_",       "SG."};

constexpr std::size_t fewestRandom = 16;
constexpr std::size_t usualRandom = 32;
constexpr std::size_t longestCopiedLength = 512;

std::string shapeLike(std::string_view value)
{
    const auto* const known = std::ranges::find_if(
        providerPrefixes, [&](std::string_view each) { return value.starts_with(each); });
    const std::string_view prefix = known == std::end(providerPrefixes) ? "" : *known;
    const std::string_view rest = value.substr(prefix.size());
    if (prefix == "github_pat_")
        return "github_pat_{22}_{59}";
    if (rest.size() < fewestRandom || value.size() > longestCopiedLength)
        return fmt::format("{}{{{}}}", prefix, usualRandom);
    const bool hex = rest.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    return fmt::format("{}{{{}{}}}", prefix, rest.size(), hex ? "x" : "");
}

} // namespace

Result<std::string> placeholderSeed(const std::string& stateFolder)
{
    static std::mutex making;
    const std::scoped_lock lock(making);
    const std::string path = stateFolder + "/placeholder-seed-1";
    if (auto seed = sys::readFile(path, 1024); seed && !seed->empty())
        return seed;
    std::string seed = sys::randomHex(32);
    TRY(sys::replaceFile(path, seed));
    return seed;
}

Result<std::string> placeholderFor(const policy::Secret& secret, std::string_view value,
                                   std::string_view seed)
{
    return policy::fillShape(secret.shape.empty() ? shapeLike(value) : secret.shape,
                             fmt::format("{} {}", seed, secret.env));
}

} // namespace paddock::secrets
