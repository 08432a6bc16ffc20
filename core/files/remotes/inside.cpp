#include "core/files/remotes/inside.h"

#include "core/base/resources/resources.h"
#include "core/base/text/git_quote.h"

namespace paddock::remotes {
namespace {

/// Submodules need the protocol to be allowed, and the alias serves a program that has set its own PATH.
constexpr const char* helperSettings = "[protocol \"paddock\"]\n\tallow = always\n"
                                       "[alias]\n\tremote-paddock = !/run/paddock/bin/git-remote-paddock\n";

std::string literalPattern(std::string_view text)
{
    std::string pattern;
    for (const char letter : text)
        pattern.append(std::string_view("*?[\\").contains(letter) ? "\\" : "").push_back(letter);
    return pattern;
}

std::string includeIf(const std::string& condition, const std::string& file)
{
    return "[includeIf " + text::quotedForGit(condition) + "]\n\tpath = " + file + '\n';
}

} // namespace

// `remote.NAME.vcs` names a helper and leaves the address as it is, where `insteadOf` would show in
// `git remote -v`. It also makes a remote of that name, so it is set only where the address is in use.
std::vector<FileInside> filesInside(const std::vector<Remote>& remotes)
{
    if (remotes.empty())
        return {};
    std::map<std::string, std::string> settings{{"config", helperSettings}};
    std::map<std::string, std::string> fileOfName;
    std::map<std::string, std::string> fileOfProject;
    for (const auto& remote : remotes) {
        const auto& named =
            fileOfName.try_emplace(remote.name, "remote-" + std::to_string(fileOfName.size())).first->second;
        settings[named] = "[remote " + text::quotedForGit(remote.name) + "]\n\tvcs = paddock\n";
        // A new clone, wherever it lies, calls its remote "origin" too.
        std::string from = "config";
        if (remote.name != "origin") {
            const auto [own, isNew] =
                fileOfProject.try_emplace(remote.project, "project-" + std::to_string(fileOfProject.size()));
            from = own->second;
            if (isNew)
                settings["config"] += includeIf("gitdir:" + literalPattern(remote.project) + '/', from);
        }
        settings[from] += includeIf("hasconfig:remote.*.url:" + literalPattern(remote.inside), named);
    }
    std::vector<FileInside> files{
        {"bin/git-remote-paddock", std::string(resources::get("scripts/git-remote-paddock.sh")), 0755}};
    for (auto& [name, content] : settings)
        files.push_back({"git/" + name, std::move(content)});
    return files;
}

} // namespace paddock::remotes
