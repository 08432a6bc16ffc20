#include "core/features/remotes/questions.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>

namespace paddock::remotes {
namespace {

using approvals::Answer;
using approvals::Scope;

constexpr std::size_t mostRefsShown = 5;
constexpr std::size_t longestRefShown = 200;

std::string titleOf(const Remote& remote)
{
    return remote.submodule.empty() ? remote.name : remote.name + " of the submodule " + remote.submodule;
}

std::string noteOf(const Answer& answer)
{
    return answer.note.empty() ? "" : " The user's note: " + answer.note;
}

std::string refusalOf(const Answer& answer)
{
    if (answer.by == Answer::By::User || answer.by == Answer::By::Grant)
        return "the user said no." + noteOf(answer);
    if (answer.by == Answer::By::NoAsk)
        return "this sandbox was started with --no-ask, so nobody is asked.";
    return answer.rule + (answer.by == Answer::By::Timeout ? ". The request stays with the user." : ".");
}

} // namespace

supervisor::RequestKind fetchKind()
{
    return {.name = api::RequestKind::Fetch,
            .covers =
                [](const approvals::Grant& grant, const approvals::Question& question) {
                    return std::ranges::count(text::split(grant.data, '\n'), question.target) > 0;
                },
            .abilities = [](const supervisor::Sandbox& sandbox) -> std::vector<std::string> {
                if (sandbox.stored().reach.workspace == api::WorkspaceMode::Empty)
                    return {};
                return {"`git fetch` and `git pull` of the project's remotes, by their names, need no key. "
                        "The user is asked once."};
            }};
}

approvals::Question fetchQuestion(const Remote& asked, const std::vector<Remote>& all)
{
    std::vector<std::string> urls{asked.shown};
    std::vector<std::string> others;
    for (const auto& remote : all) {
        if (std::ranges::count(urls, remote.shown) > 0)
            continue;
        urls.push_back(remote.shown);
        others.push_back((remote.submodule.empty() ? remote.name : "submodule " + remote.submodule) + ": " +
                         remote.shown);
    }
    return {.kind = api::RequestKind::Fetch,
            .target = asked.shown,
            .data = text::join(urls, "\n"),
            .verb = "fetch from",
            .risk =
                "Your own git fetches, outside the sandbox. The sandbox can then read all that the remote "
                "serves, but gets no key and cannot push.",
            .details = {{"Remote", titleOf(asked)}},
            .textLabel = others.empty() ? "" : "A yes also covers",
            .text = text::join(others, "\n"),
            .scopes = {Scope::Run, Scope::Hour, Scope::Project}};
}

approvals::Question pushQuestion(const Remote& asked, std::span<const std::string> refs)
{
    approvals::Question question{
        .kind = api::RequestKind::Push,
        .target = asked.shown,
        .verb = "push to",
        .risk = "A yes pushes nothing. Review the changes, then export them to a branch and push that.",
        .details = {{"Remote", titleOf(asked)}},
        .scopes = {Scope::Once}};
    for (const auto& ref : refs.first(std::min(refs.size(), mostRefsShown))) {
        constexpr std::string_view branches = "refs/heads/";
        const bool isBranch = ref.starts_with(branches);
        question.details.push_back(
            {isBranch ? "Branch" : "Ref", ref.substr(isBranch ? branches.size() : 0, longestRefShown)});
    }
    if (refs.size() > mostRefsShown)
        question.details.push_back({"And", std::to_string(refs.size() - mostRefsShown) + " more"});
    return question;
}

std::string whyNotFetched(const Remote& remote, const Answer& answer)
{
    return "fetching from " + text::visible(remote.shown) + " was denied: " + refusalOf(answer);
}

std::string whyNotPushed(const Answer& answer)
{
    if (answer.allow)
        return "nothing was pushed. The user will review your changes and push them from outside, so do not "
               "try again." +
               noteOf(answer);
    return "nothing was pushed, since only the user pushes, after a review. Your commits stay in the "
           "sandbox. "
           "As for a review now: " +
           refusalOf(answer);
}

} // namespace paddock::remotes
