#include "core/files/workspace/metadata.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/files/workspace/bases.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace paddock::workspace {
namespace {

constexpr int metadataVersion = 1;

std::vector<std::string> eachOf(std::vector<std::string> strings, std::string (*convert)(std::string_view))
{
    std::ranges::transform(strings, strings.begin(), convert);
    return strings;
}

} // namespace

Result<> saveMetadata(const std::string& folder, const Metadata& metadata, sys::Durability durability)
{
    const auto& workspace = metadata.workspace;
    const auto& options = workspace.options;
    auto hidden = nlohmann::json::object();
    auto shownAs = nlohmann::json::object();
    for (const auto& file : workspace.hidden) {
        hidden[text::toWire(file.path)] = file.tracked;
        if (file.shown != HiddenFile::Shown::Nothing)
            shownAs[text::toWire(file.path)] =
                file.shown == HiddenFile::Shown::Stripped ? "stripped" : "ciphertext";
    }
    // Relative, like the rest, so that the state folder can be moved.
    auto laidOver = nlohmann::json::array();
    for (const auto& layer : workspace.laidOver)
        laidOver.push_back(std::filesystem::path(layer).lexically_relative(folder).string());
    auto variables = nlohmann::json::object();
    for (const auto& [name, value] : options.environment)
        variables[text::toWire(name)] = text::toWire(value);
    const nlohmann::json stored{{"version", metadataVersion},
                                {"project", text::toWire(workspace.project)},
                                {"frozen_at", workspace.frozenAt},
                                {"empty", options.mode == Mode::Empty},
                                {"hide", eachOf(options.hide, text::toWire)},
                                {"reveal", eachOf(options.reveal, text::toWire)},
                                {"leave_out", eachOf(options.leaveOut, text::toWire)},
                                {"home", text::toWire(options.home)},
                                {"git_variables", variables},
                                {"from", text::toWire(options.from)},
                                {"layers", metadata.layers},
                                {"laid_over", laidOver},
                                {"hidden", hidden},
                                {"shown_as", shownAs},
                                {"notices", eachOf(workspace.notices, text::toWire)}};
    return durability == sys::Durability::Synced
               ? sys::replaceFile(folder + "/workspace.json", stored.dump())
               : sys::writeFileAt(AT_FDCWD, folder + "/workspace.json", stored.dump(), 0600);
}

Result<Metadata> loadMetadata(const std::string& folder)
{
    const auto path = folder + "/workspace.json";
    const auto bytes = TRY(sys::readFile(path, 256 << 20));
    try {
        const auto stored = nlohmann::json::parse(bytes);
        if (stored.at("version") > metadataVersion)
            return fail(Error::Code::Unsupported, path + " was written by a newer Paddock; update this one");
        const auto string = [&](const char* key) {
            return text::fromWire(stored.at(key).get<std::string>());
        };
        const auto list = [&](const char* key) { return eachOf(stored.at(key), text::fromWire); };
        Metadata metadata{.layers = list("layers")};
        auto& workspace = metadata.workspace;
        workspace.project = string("project");
        workspace.frozenAt = stored.at("frozen_at");
        workspace.options.mode = stored.at("empty") ? Mode::Empty : Mode::Copy;
        workspace.options.hide = list("hide");
        workspace.options.reveal = list("reveal");
        workspace.options.leaveOut = list("leave_out");
        workspace.options.home = string("home");
        workspace.options.from = string("from");
        for (const auto& [name, value] : stored.value("git_variables", sys::Environment()))
            workspace.options.environment[text::fromWire(name)] = text::fromWire(value);
        workspace.notices = list("notices");
        for (const auto& layer : stored.value("laid_over", std::vector<std::string>()))
            workspace.laidOver.push_back((std::filesystem::path(folder) / layer).lexically_normal());
        const auto shownAs = stored.value("shown_as", nlohmann::json::object());
        for (const auto& file : stored.at("hidden").items()) {
            using enum HiddenFile::Shown;
            const auto shown = shownAs.value(file.key(), "");
            workspace.hidden.push_back({text::fromWire(file.key()), file.value(),
                                        shown.empty()         ? Nothing
                                        : shown == "stripped" ? Stripped
                                                              : Ciphertext});
        }
        return metadata;
    } catch (const nlohmann::json::exception&) {
        return fail(Error::Code::State,
                    path + " is damaged; the sandbox's files are in " + folder + "/upper");
    }
}

void locate(Workspace& workspace, const std::vector<std::string>& layers, const std::string& root)
{
    workspace.upper = workspace.folder + "/upper";
    workspace.work = workspace.folder + "/work";
    workspace.lower = workspace.laidOver;
    if (layers.empty() || !workspace.options.from.empty())
        workspace.lower.push_back(workspace.folder + ownLayer);
    const Bases bases(root + "/bases");
    for (const auto& layer : layers)
        workspace.lower.push_back(bases.treeOf(layer));
}

} // namespace paddock::workspace
