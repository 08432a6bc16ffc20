#include "core/files/transfer/push.h"

#include "core/base/sys/cancellation.h"
#include "core/base/text/bytes.h"
#include "core/base/text/urls.h"
#include "core/base/text/words.h"
#include "core/files/git/history.h"
#include "core/files/review/context.h"
#include "core/files/review/routing.h"

#include <algorithm>
#include <optional>

namespace paddock::branch {
namespace {

class Pusher {
public:
    Pusher(review::Context& context, git::Command git, std::string name, std::string remote)
        : m_context(context), m_git(std::move(git)), m_name(std::move(name)), m_ref("refs/heads/" + m_name),
          m_pushed{std::move(remote)}
    {}

    Result<Pushed> run()
    {
        auto first = send({});
        if (first)
            return first;
        TRY(sys::checkCancelled());
        const auto tip = TRY(m_git.tipOf(m_name));
        const auto theirs = fetchTheirs();
        if (tip.empty() || theirs.empty() || git::isAncestor(m_git, theirs, tip))
            return first;
        const bool isHeld = git::holdsWork(m_git, tip, theirs);
        if (TRY(areOurs(theirs, tip, isHeld)))
            return send(theirs);
        TRY(takeIn(theirs, tip, isHeld));
        return send({});
    }

private:
    /// `replaced` is empty, or the commit that the remote has to be at, and loses.
    Result<Pushed> send(const std::string& replaced)
    {
        std::vector<std::string> arguments{"push", "--porcelain", "--recurse-submodules=on-demand"};
        if (!replaced.empty())
            arguments.push_back("--force-with-lease=" + m_ref + ':' + replaced);
        arguments.insert(arguments.end(), {"--", m_pushed.remote, m_ref + ':' + m_ref});
        m_pushed.output = text::withoutUrlCredentials(TRY(m_git.run(arguments)));
        return m_pushed;
    }

    /// The commit that the remote's branch is at, or "".
    std::string fetchTheirs() const
    {
        const auto listed = m_git.run({"ls-remote", "--", m_pushed.remote, m_ref}).value_or("");
        for (const auto& line : text::split(listed, '\n')) {
            if (!line.ends_with('\t' + m_ref))
                continue;
            ignore(m_git.run({"fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
                              "--", m_pushed.remote, m_ref}));
            const auto commit = line.substr(0, line.find('\t'));
            return git::isObjectName(commit) ? m_git.commitOf(commit) : "";
        }
        return {};
    }

    Result<bool> areOurs(const std::string& theirs, const std::string& tip, bool isHeld) const
    {
        const auto identity = m_git.word({"var", "GIT_AUTHOR_IDENT"}).value_or("");
        const auto lines =
            text::split(TRY(m_git.run({"rev-list", "--format=%H <%ae>", theirs, '^' + tip})), '\n');
        return std::ranges::all_of(lines, [&](const std::string& line) {
            const auto space = line.find(' ');
            return line.starts_with("commit ") || m_context.ledger.commits.contains(line.substr(0, space)) ||
                   (isHeld && identity.contains(line.substr(space)));
        });
    }

    Result<> takeIn(const std::string& theirs, const std::string& tip, bool isHeld)
    {
        const auto place = text::visible(text::withoutUrlCredentials(m_pushed.remote) + '/' + m_name);
        if (git::isAncestor(m_git, tip, theirs)) {
            m_pushed.notes.push_back(text::visible(m_name) + " has moved on to the newer commits of " +
                                     place);
            return m_git.moveBranch(m_name, tip, theirs);
        }
        const auto& ours = m_context.ledger.commits;
        const auto base = m_git.word({"merge-base", tip, theirs}).value_or("");
        const auto squashed = isHeld ? theirs : git::lastSquashed(m_git, tip, theirs);
        const auto since = git::listCommits(m_git, {"--max-count=1000", theirs});
        if (base.empty() || (squashed.empty() && std::ranges::none_of(since, [&](const std::string& commit) {
                                 return ours.contains(commit);
                             })))
            return fail(Error::Code::Conflict,
                        place + " holds other work, so nothing was pushed; take the export "
                                "back, and export to a branch of another name");
        const auto tree = isHeld ? tip + "^{tree}" : git::mergedTree(m_git, theirs, tip, squashed);
        if (tree.empty())
            return fail(Error::Code::Conflict,
                        place + " has new commits that conflict with the branch, so nothing was pushed; take "
                                "the export back, and export again to choose a side");
        const auto merge = TRY(git::commitTree(m_git, tree, {tip, theirs}, "Merge " + place));
        auto ledger = m_context.ledger;
        ledger.commits.insert(merge);
        TRY(m_context.commit(std::move(ledger)));
        m_pushed.notes.push_back(place + " had commits of others, which are merged into " +
                                 text::visible(m_name));
        return m_git.moveBranch(m_name, tip, merge);
    }

    review::Context& m_context;
    git::Command m_git;
    std::string m_name;
    std::string m_ref;
    Pushed m_pushed;
};

Result<Pushed> pushIn(review::Review& review, const std::string& name, const sys::Environment& environment,
                      std::string remote)
{
    auto& context = review.context();
    TRY(context.prepare());
    auto git = TRY(git::Command::in(context.workspace.project, environment));
    if (!context.ledger.branches.contains(name))
        return fail(Error::Code::NotFound,
                    "this sandbox has not exported to a branch " + text::visible(name));
    if (remote.empty())
        remote = git::pushRemoteOf(git, name);
    if (remote.empty())
        return fail(Error::Code::State,
                    "the project has no remote to push to; add one with `git remote add`");
    return Pusher(context, std::move(git), name, std::move(remote)).run();
}

} // namespace

Result<Pushed> push(review::Review& review, const std::string& name, const sys::Environment& environment,
                    std::string remote)
{
    if (!remote.empty())
        return pushIn(review, name, environment, std::move(remote));
    std::optional<Pushed> all;
    for (auto* each : TRY(repositoriesOf(review))) {
        auto& context = each->context();
        TRY(context.prepare());
        if (!context.ledger.branches.contains(name))
            continue;
        auto pushed = about(context, pushIn(*each, name, environment, {}));
        if (!pushed && all)
            return fail(pushed.error().during("after the push of another repository"));
        const auto done = TRY(std::move(pushed));
        if (!all)
            all = Pushed{done.remote};
        all->output += done.output;
        addNotes(all->notes, context, done.notes);
    }
    return all ? *all : pushIn(review, name, environment, {});
}

} // namespace paddock::branch
