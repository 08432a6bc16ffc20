#include "core/files/workspace/encrypted.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/config.h"
#include "core/files/git/objects.h"

#include <algorithm>
#include <set>

namespace paddock::workspace {
namespace {

Result<std::set<std::string>> decryptingFilters(const git::Folders& folders)
{
    std::set<std::string> filters;
    // Most repositories end here, before libgit2 is started.
    const auto file = folders.common + "/config";
    if (!git::namesEncryption(sys::readFile(file).value_or("")))
        return filters;
    for (const auto& setting : TRY(git::readConfig(file)))
        if (const auto name = setting.name.substr(0, setting.name.rfind('.'));
            name.starts_with("filter.") && git::namesEncryption(name))
            filters.insert(name.substr(7));
    return filters;
}

Result<> addCiphertexts(const std::string& project, Checkouts::Checkout& checkout,
                        const std::vector<std::string>& paths, const sys::Environment& environment,
                        Ciphertexts& found)
{
    const auto filters = TRY(decryptingFilters(checkout.folders));
    if (filters.empty())
        return {};
    const auto git =
        TRY(gitForAsking(checkout.folders.own, sys::joinPath(project, checkout.top), environment));
    // Each answer is the path, "filter" and the value.
    const auto answers =
        text::split(TRY(git.run({"check-attr", "-z", "--stdin", "filter"}, git::nulSeparated(paths))), '\0');
    const auto& entries = checkout.index().entries;
    std::vector<std::string> tracked;
    std::vector<std::string> ids;
    for (std::size_t at = 1; at + 1 < answers.size(); ++at) {
        if (answers[at] != "filter" || !filters.contains(answers[at + 1]))
            continue;
        const auto& name = answers[at - 1];
        const auto path = sys::joinPath(checkout.top, name);
        found.try_emplace(path);
        if (const auto entry = std::ranges::lower_bound(entries, name, {}, &git::Index::Entry::path);
            entry != entries.end() && entry->path == name) {
            tracked.push_back(path);
            ids.push_back(git::hexOf(entry->object));
        }
    }
    auto contents = TRY(readObjects(git, ids));
    for (std::size_t at = 0; at < tracked.size(); ++at)
        found[tracked[at]] = std::move(contents[at]);
    return {};
}

} // namespace

bool revealsGitCryptKey(const Hiding& hiding, const std::string& gitFolder)
{
    return hiding.revealsInGit(gitFolder + "/git-crypt/keys/default");
}

bool decryptsFiles(const git::Folders& folders)
{
    const auto filters = decryptingFilters(folders);
    return filters && !filters->empty();
}

Result<Ciphertexts> ciphertextsOf(FileFilter& fileFilter, const std::vector<std::string>& paths,
                                  const sys::Environment& environment)
{
    std::map<Checkouts::Checkout*, std::vector<std::string>> byCheckout;
    for (const auto& path : paths)
        if (auto* checkout = fileFilter.hiding.isRevealed(path) ? nullptr : fileFilter.checkouts.around(path))
            byCheckout[checkout].push_back(checkout->inside(path));
    Ciphertexts found;
    for (const auto& [checkout, inside] : byCheckout) {
        const auto& common = checkout->folders.common;
        const auto gitFolder = sys::isWithin(common, fileFilter.project)
                                   ? common.substr(fileFilter.project.size() + 1)
                                   : sys::joinPath(checkout->top, ".git");
        if (decryptsFiles(checkout->folders) && !revealsGitCryptKey(fileFilter.hiding, gitFolder))
            if (const auto added = addCiphertexts(fileFilter.project, *checkout, inside, environment, found);
                !added)
                return fail(added.error().during("finding the files that git decrypts"));
    }
    return found;
}

bool isCiphertext(std::string_view content)
{
    using namespace std::string_view_literals;
    return content.starts_with("\0GITCRYPT\0"sv) || content.starts_with("U2FsdGVk");
}

Result<git::Command> withoutDecryption(git::Command git, const Workspace& workspace)
{
    const auto folders = git::foldersOnDisk(workspace.project);
    if (!folders || revealsGitCryptKey(Hiding(workspace.project, workspace.options), ".git"))
        return git;
    // Git reads this variable after every other source of settings.
    auto settings = sys::valueOf(workspace.options.environment, "GIT_CONFIG_PARAMETERS");
    for (const auto& filter : TRY(decryptingFilters(*folders)))
        for (const char* setting : {".smudge=", ".process=", ".required=false"})
            settings += (settings.empty() ? "'filter." : " 'filter.") + filter + setting + "'";
    return settings.empty() ? git : git.with("GIT_CONFIG_PARAMETERS", settings);
}

} // namespace paddock::workspace
