#include "core/supervisor/sandboxes/unlisted_workspaces.h"

#include "core/base/sys/files.h"
#include "core/base/text/json.h"
#include "core/base/text/words.h"
#include "core/files/workspace/siblings.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace paddock::supervisor {
namespace {

constexpr int labelVersion = 1;
constexpr const char* labelName = "/sandbox.json";

std::optional<database::SandboxRow> readLabel(const std::string& folder, const std::string& id)
{
    const auto label = text::decodeJson(sys::readFile(folder + labelName).value_or(""));
    try {
        if (label && label->at("version") == labelVersion)
            return database::SandboxRow{id, label->at("name"), label->at("project"), label->at("created"),
                                        label->at("details")};
    } catch (const Json::exception&) {
        return std::nullopt;
    }
    return std::nullopt;
}

bool holdsAnything(const std::string& path)
{
    const auto folder = sys::openFolder(path);
    if (!folder)
        return folder.error().errnum() != ENOENT;
    const auto entries = sys::listFolder(folder->get());
    return !entries || !entries->empty();
}

} // namespace

void labelWorkspace(const Services& services, const database::SandboxRow& row)
{
    const Json label{{"version", labelVersion},
                     {"name", row.name},
                     {"project", row.project},
                     {"created", row.created},
                     {"details", row.details}};
    if (const auto folder = services.workspaces.folderOf(row.id))
        ignore(
            sys::replaceFile(*folder + labelName, text::encodeJson(label), 0600, sys::Durability::Unsynced));
}

std::optional<database::SandboxRow> rowForStray(const Services& services, const std::string& id)
{
    const auto folder = services.workspaces.folderOf(id);
    if (!folder || !sys::exists(*folder + "/workspace.json"))
        return std::nullopt;
    if (auto row = readLabel(*folder, id))
        return row;
    if (!holdsAnything(*folder + "/upper") && !holdsAnything(*folder + "/snapshots") &&
        !holdsAnything(*folder + "/with"))
        return std::nullopt;
    const auto workspace = services.workspaces.open(id);
    StoredSandbox stored{.id = id, .state = State::Interrupted, .created = text::nowMs()};
    stored.spec.name = "recovered-" + id.substr(0, 6);
    stored.spec.project = workspace ? workspace->project : *folder;
    if (const auto siblings = workspace ? workspace::siblingsOf(*workspace) : fail(workspace.error()))
        std::ranges::transform(*siblings, std::back_inserter(stored.spec.with),
                               &workspace::Workspace::project);
    stored.started = stored.ended = stored.created;
    return stored.toRow();
}

} // namespace paddock::supervisor
