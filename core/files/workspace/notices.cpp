#include "core/files/workspace/notices.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

namespace paddock::workspace {
namespace {

constexpr std::size_t mostNamed = 20;

std::string someOf(const std::vector<std::string>& paths)
{
    std::vector<std::string> shown;
    for (std::size_t at = 0; at < std::min(paths.size(), mostNamed); ++at)
        shown.push_back(text::visible(paths[at]));
    const auto more = paths.size() - shown.size();
    return text::join(shown, ", ") + (more ? " and " + std::to_string(more) + " more" : "");
}

void addNotice(std::vector<std::string>& notices, const char* words, const std::vector<std::string>& paths)
{
    if (!paths.empty())
        notices.push_back(words + someOf(paths));
}

} // namespace

std::vector<std::string> noticesOf(const std::vector<HiddenFile>& hidden)
{
    using enum HiddenFile::Shown;
    std::map<HiddenFile::Shown, std::vector<std::string>> paths;
    std::vector<std::string> tracked;
    for (const auto& file : hidden) {
        paths[file.shown].push_back(file.path);
        if (file.tracked)
            tracked.push_back(file.path);
    }
    std::vector<std::string> notices;
    addNotice(notices, "Hidden from the sandbox: ", paths[Nothing]);
    addNotice(notices, "In the sandbox without their secrets: ", paths[Stripped]);
    addNotice(notices, "In the sandbox as git stores them, encrypted: ", paths[Ciphertext]);
    addNotice(notices, "Hidden, but tracked by git and so still readable in its history: ", tracked);
    return notices;
}

std::string noticeOfSuspects(const std::vector<std::string>& paths)
{
    return "Readable in the sandbox, though they seem to hold a key: " + someOf(paths);
}

std::vector<std::string> noticesOf(const Survey& survey)
{
    auto unreadable = survey.unreadable;
    for (const auto& entry : survey.manifest.entries)
        if (entry.facts.copy == Facts::Copy::Unreadable)
            unreadable.push_back(entry.path);

    auto notices = noticesOf(survey.hidden);
    addNotice(notices, "Hidden, but still readable in git's history or in one of its packs: ",
              {survey.readableFromGit.begin(), survey.readableFromGit.end()});
    if (!survey.suspects.empty())
        notices.push_back(noticeOfSuspects(survey.suspects));
    addNotice(notices, "Your stash stays out of the sandbox, since it holds: ",
              {survey.stashed.begin(), survey.stashed.end()});
    addNotice(notices, "Left out of the sandbox's copy of the repository: ", survey.keptFromGit);
    notices.insert(notices.end(), survey.notices.begin(), survey.notices.end());
    addNotice(notices, "Could not be read, and left out of the sandbox: ", unreadable);
    addNotice(notices,
              "Too large to copy, so a file that you write in place there may also change in the sandbox: ",
              survey.manifest.linkedFolders);
    return notices;
}

} // namespace paddock::workspace
