#include "core/policy/model/environment.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <fnmatch.h>
#include <linux/openat2.h>

namespace paddock::policy {
namespace {

constexpr std::size_t maxDotenvSize = 1 << 20;

void skipLine(std::string_view& rest)
{
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
}

/// Takes a value that starts with its quote and may span lines. Only double quotes know escapes.
std::optional<std::string> takeQuoted(std::string_view& rest)
{
    constexpr std::string_view escapes = "nrt\"\\$";
    constexpr std::string_view meanings = "\n\r\t\"\\$";
    std::string value;
    for (std::size_t i = 1; i < rest.size(); ++i) {
        if (rest[i] == rest[0]) {
            rest.remove_prefix(i);
            return value;
        }
        if (rest[0] == '"' && rest[i] == '\\' && i + 1 < rest.size() && escapes.contains(rest[i + 1]))
            value += meanings[escapes.find(rest[++i])];
        else if (rest.substr(i, 2) != "\r\n")
            value += rest[i];
    }
    return std::nullopt;
}

/// Empty if there is no such file.
Result<std::optional<sys::Environment>> loadDotenv(const std::string& project, const std::string& file)
{
    // The user agreed to a file of the project. A later commit must not be able to make it a link to
    // their credentials.
    const auto folder = TRY(sys::openFolder(project));
    const auto handle =
        sys::openResolved(folder.get(), file, O_PATH, RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS);
    if (!handle && handle.error().errnum() == ENOENT)
        return std::nullopt;
    if (!handle && handle.error().errnum() == EXDEV)
        return fail(Error::Code::Invalid,
                    "it is a link that leaves the project; export the variable and use env.pass");
    if (!handle)
        return fail(Error::system(handle.error().errnum(), "opening it"));
    if (!S_ISREG(TRY(sys::statAt(handle->get())).st_mode))
        return fail(Error::Code::Invalid, "it is not a regular file");
    const auto bytes = sys::readFile(sys::fdPath(handle->get()), maxDotenvSize);
    if (!bytes && bytes.error().code() == Error::Code::Limit)
        return fail(Error::Code::Limit, "it is larger than 1 MB");
    if (!bytes)
        return fail(Error::system(bytes.error().errnum(), "opening it"));
    return TRY(parseDotenv(*bytes));
}

} // namespace

Result<sys::Environment> parseDotenv(std::string_view text)
{
    if (text.contains('\0'))
        return fail(Error::Code::Invalid, "it is UTF-16 or not text at all; save it as UTF-8");
    sys::Environment variables;
    for (auto rest = text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0); !rest.empty(); skipLine(rest)) {
        const auto line = rest.substr(0, rest.find('\n'));
        const auto equals = line.find('=');
        auto name = text::trim(line.substr(0, equals));
        if (name.starts_with("export ") || name.starts_with("export\t"))
            name = text::trim(name.substr(7));
        if (equals == std::string_view::npos || name.empty() || name.starts_with('#'))
            continue;

        auto written = line.substr(equals + 1);
        if (const auto start = text::trim(written); start.starts_with('"') || start.starts_with('\'')) {
            rest.remove_prefix(start.data() - rest.data());
            const auto value = takeQuoted(rest);
            if (!value)
                return fail(Error::Code::Invalid,
                            fmt::format("the quote on line {} is never closed",
                                        std::count(text.begin(), rest.begin(), '\n') + 1));
            variables[std::string(name)] = *value;
        } else {
            written = written.substr(0, std::min(written.find(" #"), written.find("\t#")));
            variables[std::string(name)] = text::trim(written);
        }
    }
    return variables;
}

Result<sys::Environment> variablesFor(const Policy::Env& env, const sys::Environment& caller,
                                      const std::string& project, std::vector<std::string>& notices)
{
    sys::Environment variables;
    for (const auto& pattern : env.pass)
        for (const auto& [name, value] : caller)
            if (::fnmatch(pattern.value.c_str(), name.c_str(), 0) == 0)
                variables[name] = value;

    std::map<std::string, std::optional<sys::Environment>> files;
    for (const auto& setting : env.fromFile) {
        const auto& [file, name] = setting.value;
        if (!files.contains(file)) {
            auto loaded = loadDotenv(project, file);
            if (!loaded)
                return fail(loaded.error().during("reading variables from", text::visible(file)));
            files[file] = std::move(*loaded);
        }
        const auto& content = files[file];
        if (content && content->contains(name))
            variables[name] = content->at(name);
        else
            notices.push_back(fmt::format("{} was not taken from {}, which {}.", name, text::visible(file),
                                          content ? "does not set it" : "does not exist"));
    }

    for (const auto& setting : env.set)
        variables[setting.value.name] = setting.value.value;
    return variables;
}

} // namespace paddock::policy
