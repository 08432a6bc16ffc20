#include "core/features/pulls/opening.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/history.h"
#include "core/files/review/branches.h"
#include "core/files/transfer/push.h"

namespace paddock::pulls {

Opening::Opening(api::PullOpen request, std::string project, std::optional<api::PullRequestStatus> known)
    : m_request(std::move(request)), m_project(std::move(project)), m_known(std::move(known))
{}

Result<> Opening::chooseBranch(review::Review& review, const std::string& destination)
{
    TRY(review.context().prepare());
    const auto& ledger = review.context().ledger;
    auto& name = m_request.route.branch;
    if (name.empty())
        name = destination;
    if (name.empty())
        name = review::lastBranch(ledger);
    if (name.empty())
        return fail(Error::Code::State, '"' + m_request.sandbox +
                                            "\" has no branch yet; make one with `paddock export " +
                                            m_request.sandbox + " --branch NAME`");
    if (!ledger.branches.contains(name))
        return fail(Error::Code::NotFound,
                    "this sandbox has not exported to a branch " + text::visible(name));
    m_reply.branch = name;
    return {};
}

Result<> Opening::doWithoutGh(const Error& error)
{
    if (error.code() != Error::Code::Unsupported)
        return fail(error);
    m_gh.reset();
    m_reply.withoutGh = error.message();
    return {};
}

Result<std::optional<api::PullRequest>> Opening::find(const Gh& gh) const
{
    // The known one may be in a repository that was chosen only the first time.
    std::optional<api::PullRequest> last;
    const auto address = m_known ? PullAddress::parse(m_known->url) : std::nullopt;
    const auto into = m_route.into.repository.value_or(Repository());
    if (m_known && address && m_known->branch == m_route.branch && address->repository.host == into.host &&
        m_request.route.into.empty() && !address->repository.isSameAs(into))
        last = TRY(readPullRequest(gh, *address, Detail::Status));
    if (last && isOpen(last->status))
        return last;
    auto found = TRY(findPullRequest(gh, into, m_route.head()));
    return found ? found : last;
}

Result<> Opening::lookForPullRequest()
{
    const auto& environment = m_request.context.env;
    const auto git = TRY(git::Command::in(m_project, environment));
    m_route = TRY(Route::of(git, environment, m_request.route));
    if (m_route.from.name.empty())
        return fail(Error::Code::State,
                    "the project has several remotes; choose the one to push to with --remote");
    auto gh = m_route.gh(m_project, environment);
    if (!gh)
        return doWithoutGh(gh.error());
    auto found = find(*gh);
    if (!found)
        return doWithoutGh(found.error());
    m_gh = *gh;
    m_last = std::move(*found);
    if (!m_last || isOpen(m_last->status))
        return {};
    // A push would bring back a branch that the forge has deleted.
    const auto tip = TRY(git.tipOf(m_route.branch));
    if (!m_request.again || m_last->status.state == api::PullRequestState::Merged)
        m_isOver = tip.empty() || TRY(holds(*gh, git, *m_last, tip));
    return {};
}

Result<> Opening::push(review::Review& review)
{
    if (m_isOver)
        return {};
    const auto& environment = m_request.context.env;
    const auto& name = m_route.branch;
    const auto git = TRY(git::Command::in(m_project, environment));
    const auto tip = TRY(git.tipOf(name));
    if (tip.empty())
        return fail(Error::Code::NotFound, "the project no longer has the branch " + text::visible(name));

    if (m_last && m_last->status.state == api::PullRequestState::Merged) {
        if (const auto merge = TRY(mergeOfBase(git, m_route.into.name, *m_last, tip)); !merge.empty()) {
            auto ledger = review.context().ledger;
            ledger.commits.insert(merge);
            TRY(review.context().commit(std::move(ledger)));
            TRY(git.moveBranch(name, tip, merge));
            m_reply.notes.push_back("#" + std::to_string(m_last->status.number) + " has been merged, so " +
                                    m_last->base + " is merged into " + text::visible(name));
        }
    }
    const auto& remote = m_route.from.name;
    const auto pushed = TRY(branch::push(review, name, environment, remote));
    if (remote != git::pushRemoteOf(git, name))
        TRY(git.run({"config", "branch." + name + ".pushRemote", remote}));
    m_reply.notes.insert(m_reply.notes.end(), pushed.notes.begin(), pushed.notes.end());
    m_reply.remote = pushed.remote;
    m_pushOutput = pushed.output;
    m_hasPushed = !pushed.output.contains("=\trefs/heads/" + name + ':');
    return {};
}

Result<PullAddress> Opening::create(const Gh& gh, const git::Command& git, const Repository& into) const
{
    const auto tracked = "refs/remotes/" + m_route.into.name + '/';
    std::vector<std::string> known{"HEAD", tracked + m_route.base, tracked + "HEAD", tracked + "main",
                                   tracked + "master"};
    if (m_last && m_last->status.state == api::PullRequestState::Merged)
        known.insert(known.end(), {m_last->head, tracked + m_last->base});
    const auto proposal = TRY(proposalFor(git, TRY(git.tipOf(m_route.branch)), known));
    const std::string title(text::trim(m_request.title));
    std::vector<std::string> arguments{"pr",          "create",
                                       "--repo",      into.name(),
                                       "--head",      m_route.head(),
                                       "--title",     title.empty() ? proposal.title : title,
                                       "--body-file", "-"};
    if (!m_route.base.empty())
        arguments.insert(arguments.end(), {"--base", m_route.base});
    if (m_request.draft)
        arguments.emplace_back("--draft");
    for (const auto& line : text::split(TRY(gh.run(arguments, m_request.body.value_or(proposal.body))), '\n'))
        if (const auto address = PullAddress::parse(text::trim(line)))
            return PullAddress{into, address->number};
    return fail(Error::Code::Protocol, "gh did not say which pull request it opened");
}

Result<> Opening::open()
{
    using enum api::PullOutcome;
    if (m_gh && m_last && (m_isOver || isOpen(m_last->status))) {
        const auto now = readPullRequest(*m_gh, TRY(addressOf(m_last->status)), Detail::Whole);
        auto& pull = m_reply.pullRequest.emplace(now.value_or(*m_last));
        // GitHub takes a moment to see a push, and until then it gives the last commit's checks.
        if (m_hasPushed && !pull.head.empty() && pull.head == m_last->head && !pull.checks.empty()) {
            pull.checks.clear();
            pull.status.checks = api::ChecksState::Pending;
        }
        m_reply.outcome = m_hasPushed ? Updated : Unchanged;
    } else if (const auto& into = m_route.into.repository; m_gh && into) {
        const auto address = create(*m_gh, TRY(git::Command::in(m_project, m_request.context.env)), *into);
        if (!address) {
            if (const auto next = doWithoutGh(address.error()); !next)
                return fail(next.error().during("the branch was pushed, but no pull request was opened"));
        } else {
            // It exists now, and must be remembered even if it cannot be read back.
            using enum api::PullRequestState;
            const api::PullRequest bare{.status = {.number = std::stoll(address->number),
                                                   .url = address->url(),
                                                   .state = m_request.draft ? Draft : Open}};
            m_reply.pullRequest = readPullRequest(*m_gh, *address, Detail::Status).value_or(bare);
            m_reply.outcome = Opened;
        }
    }

    if (m_reply.pullRequest) {
        m_reply.pullRequest->status.branch = m_route.branch;
        m_reply.url = m_reply.pullRequest->status.url;
    } else if (m_route.from.repository && m_route.into.repository) {
        m_reply.url = formFor(*m_route.from.repository, m_route.branch, *m_route.into.repository,
                              m_route.base, m_pushOutput);
    }
    return {};
}

} // namespace paddock::pulls
