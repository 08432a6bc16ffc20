#include "core/files/secret_scan/scan_cache.h"

#include "core/base/text/words.h"
#include "core/files/secret_scan/word_lists.h"

namespace paddock::secret_scan {
namespace {

/// A larger file in a format that also serves for data is taken for data.
constexpr std::size_t largestSettings = 256 << 10;

bool namesLanguage(std::string_view stem)
{
    return isOneOf(stem.substr(0, stem.find_first_of("-_")),
                   {"en", "de", "fr", "es", "pt", "nl", "sv", "da", "nb",      "fi",
                    "pl", "cs", "ru", "tr", "ja", "ko", "zh", "it", "strings", "messages"}) &&
           (stem.size() <= 5 || stem.size() >= 7) && stem.size() <= 14 &&
           !holdsOneOf(stem, {"conf", "prod", "local", "set"});
}

} // namespace

bool namesVariables(std::string_view path)
{
    const auto name = text::lowerAscii(path.substr(path.rfind('/') + 1));
    return endsWithOneOf(name, {".env", ".envrc", ".vars", ".flaskenv", ".secrets", ".renviron"}) ||
           name.starts_with(".env") || name.starts_with("env.") || name.contains(".env.") || name == "env";
}

Reading readingOfSettings(std::string_view path, std::size_t size)
{
    const auto name = text::lowerAscii(path.substr(path.rfind('/') + 1));
    if (isOneOf(name, {"package.json", "deno.json", "composer.json", "pyproject.toml", "cargo.toml",
                       "setup.cfg", "pipfile", "pnpm-workspace.yaml"}) ||
        (name.starts_with("requirements") && name.ends_with(".txt")))
        return Reading::Manifest;
    if (namesVariables(name))
        return Reading::Variables;
    if (holdsOneOf(name, {"secret", "credential", "passw", "cookies", "keys.", "tokens.txt", "token.txt"}))
        return Reading::Settings;

    auto plain = std::string_view(name);
    while (endsWithOneOf(plain, {".local", ".bak", ".old", ".orig", ".backup", ".prod", ".dev"}))
        plain = plain.substr(0, plain.rfind('.'));
    plain.remove_suffix(plain.ends_with('~') ? 1 : 0);
    const auto dot = plain.rfind('.');
    if (dot == 0 || dot == std::string_view::npos)
        return plain.ends_with("rc") || holdsOneOf(plain, {"conf", "cfg", "settings", "auth"})
                   ? Reading::Settings
                   : Reading::Notes;
    const auto ending = plain.substr(dot + 1);
    if (namesLanguage(plain.substr(0, dot)) && isOneOf(ending, {"json", "yml", "yaml", "xml", "properties"}))
        return Reading::Notes;
    if (isOneOf(ending, {"json", "jsonc", "json5", "yml", "yaml", "xml", "plist"}))
        return size <= largestSettings ? Reading::Settings : Reading::Notes;
    return isOneOf(ending, {"ini", "cfg", "conf", "cnf", "config", "properties", "toml", "tfvars", "hcl",
                            "http", "rest", "xcconfig", "service", "ovpn", "bazelrc", "kubeconfig"})
               ? Reading::Settings
               : Reading::Notes;
}

} // namespace paddock::secret_scan
