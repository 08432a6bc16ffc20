#include "core/features/pulls/route.h"

#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/files/git/history.h"

#include <algorithm>
#include <cstdlib>

namespace paddock::pulls {
namespace {

/// People with two accounts give a forge another name in their ssh settings. It connects to nothing.
std::string hostBehindAlias(const std::string& alias, const sys::Environment& environment)
{
    constexpr std::string_view key = "hostname ";
    const auto ssh = sys::findProgram("ssh", sys::valueOf(environment, "PATH"));
    if (!ssh)
        return alias;
    const auto settings = sys::capture({.argv = {*ssh, "-G", alias}, .environment = environment}, 10'000);
    for (const auto& line : text::split(settings ? settings->output : "", '\n'))
        if (line.starts_with(key))
            if (const auto real = Repository::parse("ssh://" + line.substr(key.size()) + "/a/b"))
                return real->host;
    return alias;
}

/// A URL may be a forge's only before `insteadOf` has rewritten it, or only afterwards.
std::optional<Repository> repositoryOf(const git::Command& git, const sys::Environment& environment,
                                       const std::string& remote, bool forPush)
{
    std::vector<std::vector<std::string>> questions{{"remote", "get-url", "--", remote},
                                                    {"config", "remote." + remote + ".url"}};
    if (forPush)
        questions.insert(questions.begin(), {"remote", "get-url", "--push", "--", remote});
    for (const auto& question : questions) {
        auto repository = Repository::parse(git.word(question).value_or(""));
        if (!repository)
            continue;
        // A name with a dot and a real ending may stand for an address or a tunnel, where the pages are not.
        if (repository->overSsh && repository->host != "github.com")
            if (const auto real = hostBehindAlias(repository->host, environment);
                !repository->host.contains('.') || repository->host.starts_with(real) || real == "github.com")
                repository->host = real;
        return repository;
    }
    return {};
}

Result<Remote> remoteNamed(const std::vector<Remote>& remotes, const std::string& name)
{
    const auto found = std::ranges::find(remotes, name, &Remote::name);
    if (found == remotes.end())
        return fail(Error::Code::NotFound, "the project has no remote " + text::visible(name));
    return *found;
}

/// As gh chooses it.
Remote usualTarget(const git::Command& git, const Route& route)
{
    if (!route.from.repository)
        return route.from;
    const auto& host = route.from.repository->host;
    auto near = route.remotes;
    std::erase_if(
        near, [&](const Remote& remote) { return !remote.repository || remote.repository->host != host; });
    for (const auto& remote : near) {
        const auto chosen = git.word({"config", "remote." + remote.name + ".gh-resolved"}).value_or("");
        if (chosen == "base")
            return remote;
        if (const auto parent = Repository::parse("https://" + host + '/' + chosen))
            return {remote.name, parent};
    }
    for (const char* name : {"upstream", "github", "origin"})
        if (auto remote = remoteNamed(near, name))
            return std::move(*remote);
    return route.from;
}

/// The branch that the user is on, if the work builds on it and not just on the default one.
std::string usualBase(const git::Command& git, const Route& route)
{
    if (auto chosen = git.word({"config", "branch." + route.branch + ".gh-merge-base"}))
        return std::move(*chosen);
    auto current = git.word({"symbolic-ref", "--short", "-q", "HEAD"}).value_or("");
    const auto tip = git.commitOf("refs/heads/" + route.branch);
    const auto distanceFrom = [&](const std::string& name) -> std::optional<long> {
        const auto count = git.word({"rev-list", "--count", tip.empty() ? "HEAD" : tip,
                                     "^refs/remotes/" + route.into.name + '/' + name, "--"});
        return count ? std::optional(std::strtol(count->c_str(), nullptr, 10)) : std::nullopt;
    };
    const auto own = distanceFrom(current);
    if (!own || current == route.branch)
        return {};
    for (const char* usual : {"HEAD", "main", "master"})
        if (const auto distance = distanceFrom(usual))
            return *own < *distance ? current : std::string();
    return current;
}

} // namespace

Result<Route> Route::of(const git::Command& git, const sys::Environment& environment,
                        const api::PullRoute& wanted)
{
    Route route{.branch = wanted.branch};
    for (const auto& name : text::split(TRY(git.run({"remote"})), '\n'))
        route.remotes.push_back({name, repositoryOf(git, environment, name, false)});
    if (route.remotes.empty())
        return fail(Error::Code::State,
                    "the project has no remote to push to; add one with `git remote add`");
    if (!wanted.remote.empty())
        TRY(remoteNamed(route.remotes, wanted.remote));
    route.from.name = wanted.remote.empty() ? git::pushRemoteOf(git, wanted.branch) : wanted.remote;
    route.from.repository = repositoryOf(git, environment, route.from.name, true);
    route.into = wanted.into.empty() ? usualTarget(git, route) : TRY(remoteNamed(route.remotes, wanted.into));
    route.base = wanted.base.empty() ? usualBase(git, route) : wanted.base;
    if (route.from.repository && route.into.repository &&
        route.from.repository->host != route.into.repository->host)
        return fail(Error::Code::Invalid, "a pull request cannot go from " + route.from.repository->host +
                                              " to " + route.into.repository->host +
                                              "; choose another remote");
    return route;
}

std::string Route::head() const
{
    if (!from.repository || !into.repository || from.repository->isSameAs(*into.repository))
        return branch;
    return from.repository->owner() + ':' + branch;
}

Result<Gh> Route::gh(const std::string& project, const sys::Environment& environment) const
{
    if (!from.repository || !into.repository)
        return fail(Error::Code::Unsupported, "the remote " +
                                                  text::visible(from.repository ? into.name : from.name) +
                                                  " is on no forge");
    const auto& host = into.repository->host;
    auto found = Gh::in(project, environment);
    if (!found && !host.contains("github"))
        return fail(Error::Code::Unsupported, host + " is not GitHub");
    if (found)
        TRY(found->checkServes(host));
    return found;
}

} // namespace paddock::pulls
