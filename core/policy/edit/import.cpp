#include "core/policy/edit/import.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/policy/edit/formats.h"
#include "core/policy/model/settings.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::importer {
namespace {

constexpr std::size_t mostSourceValues = 5000;

Result<std::string> readSource(const std::string& path)
{
    const auto file = sys::openAt(AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
    if (!file && file.error().errnum() == ENOENT)
        return fail(Error::Code::NotFound, "there is no such file");
    if (!file)
        return fail(file.error());
    if (!S_ISREG(TRY(sys::statAt(file->get())).st_mode))
        return fail(Error::Code::Invalid, "it is not a plain file; name the JSON file itself");
    return sys::readAll(file->get(), largestSource);
}

bool hasAnyOf(const Document& document, std::initializer_list<const char*> keys)
{
    return std::ranges::any_of(keys, [&](const char* key) { return document.contains(key); });
}

std::size_t valuesIn(const Document& document)
{
    std::size_t count = 1;
    if (document.is_structured())
        for (const Document& child : document)
            count += valuesIn(child);
    return count;
}

bool hasSandboxBlock(const std::string& path)
{
    const auto bytes = readSource(path);
    if (!bytes)
        return false;
    const auto document = parseJsonc(*bytes);
    return document && document->contains("sandbox");
}

} // namespace

std::vector<std::string> findSources(const std::string& project, const std::string& home)
{
    std::vector<std::string> nested;
    if (const auto folder = sys::openAt(AT_FDCWD, project + "/.devcontainer", O_RDONLY | O_DIRECTORY))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>()))
            nested.push_back(project + "/.devcontainer/" + entry.name + "/devcontainer.json");
    std::ranges::sort(nested);

    std::vector<std::string> found{project + "/.devcontainer/devcontainer.json",
                                   project + "/.devcontainer.json"};
    found.insert(found.end(), nested.begin(), nested.end());
    found.insert(found.end(), {project + "/.srt-settings.json", project + "/.claude/settings.json",
                               project + "/.claude/settings.local.json", home + "/.srt-settings.json",
                               home + "/.claude/settings.json"});
    std::erase_if(found, [](const std::string& path) {
        return sys::parentPath(path).ends_with("/.claude") ? !hasSandboxBlock(path) : !sys::exists(path);
    });
    return found;
}

Result<Imported> importText(std::string_view bytes, const Request& request)
{
    const Document document = TRY(parseJsonc(bytes));
    if (!document.is_object())
        return fail(Error::Code::Invalid, "it should hold one JSON object");
    if (valuesIn(document) > mostSourceValues)
        return fail(Error::Code::Limit, "it has more than 5,000 values");

    Imported imported;
    Draft draft;
    if (request.file.ends_with("devcontainer.json") ||
        hasAnyOf(document, {"image", "build", "dockerFile", "dockerComposeFile"})) {
        imported = {.format = api::ImportFormat::Devcontainer,
                    .blueprint = std::string(devcontainerBlueprint)};
        readDevcontainer(document, request, draft);
    } else if (document.contains("sandbox")) {
        imported.format = api::ImportFormat::ClaudeCode;
        readClaudeSettings(document, request, draft);
    } else if (hasAnyOf(document, {"network", "filesystem"})) {
        imported.format = api::ImportFormat::SandboxRuntime;
        readSandboxRuntime(document, request, draft);
    } else {
        return fail(Error::Code::Invalid,
                    "it is no devcontainer.json, no settings of sandbox-runtime, and no "
                    "settings of Claude Code with a \"sandbox\" block");
    }
    imported.text = draft.text();
    imported.leftOut = draft.leftOut();
    // Values that are right one by one can still be too many, or exclude each other.
    TRY(policy::parseSettings(imported.text, policy::Layer::Repository, "the policy made from it"));
    return imported;
}

Result<Imported> importFile(const Request& request)
{
    const auto bytes = readSource(request.file);
    auto imported = bytes ? importText(*bytes, request) : fail(bytes.error());
    if (!imported)
        return fail(imported.error().during(text::visible(request.file)));
    return imported;
}

} // namespace paddock::importer
