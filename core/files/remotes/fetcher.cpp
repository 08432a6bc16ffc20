#include "core/files/remotes/fetcher.h"

#include "core/base/sys/files.h"
#include "core/base/text/words.h"
#include "core/files/git/command.h"

#include <algorithm>
#include <iterator>
#include <unistd.h>

namespace paddock::remotes {
namespace {

using Ids = std::set<std::string>;

constexpr std::chrono::minutes listingPatience{2};
/// Git is silent while it checks a large download.
constexpr std::chrono::minutes fetchingPatience{10};
constexpr std::int64_t mostKeptBytes = 1 << 30;
constexpr std::size_t sha256Digits = 64;

std::string idLines(const Ids& ids, std::string_view before = {}, std::string_view after = {})
{
    std::string lines;
    for (const auto& id : ids)
        lines.append(before).append(id).append(after).push_back('\n');
    return lines;
}

Ids idsWithout(const Ids& all, const Ids& others)
{
    Ids rest;
    std::ranges::set_difference(all, others, std::inserter(rest, rest.end()));
    return rest;
}

struct NamelessFile {
    sys::UniqueFd writing;
    sys::UniqueFd reading;
};

Result<NamelessFile> namelessFile(const std::string& folder, std::string_view start)
{
    const std::string path = folder + "/answer";
    NamelessFile file;
    file.writing = TRY(sys::openAt(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC, 0600));
    file.reading = TRY(sys::openAt(AT_FDCWD, path, O_RDONLY));
    TRY(check(::unlink(path.c_str()), "removing", path));
    TRY(sys::writeAll(file.writing.get(), start));
    return file;
}

/// Leaves the objects as they are.
Result<> resetRepository(const std::string& folder, bool isSha256)
{
    for (const char* part : {"/refs", "/objects/info", "/objects/pack"})
        TRY(sys::makeFolders(folder + part));
    TRY(sys::writeFileAt(AT_FDCWD, folder + "/HEAD", "ref: refs/heads/none\n"));
    for (const char* file : {"/packed-refs", "/shallow"})
        TRY(sys::removeTree(folder + file));
    return sys::writeFileAt(AT_FDCWD, folder + "/config",
                            std::string("[core]\n\trepositoryformatversion = 1\n\tbare = true\n") +
                                (isSha256 ? "[extensions]\n\tobjectformat = sha256\n" : ""));
}

std::int64_t bytesOfPacks(const std::string& repository)
{
    std::int64_t bytes = 0;
    if (const auto folder = sys::openFolder(repository + "/objects/pack"))
        for (const auto& entry : sys::listFolder(folder->get()).value_or(std::vector<sys::FolderEntry>()))
            if (const auto about = sys::statAt(folder->get(), entry.name))
                bytes += about->st_size;
    return bytes;
}

/// A repository that stands in for the sandbox's, with its refs and its shallow commits, so that the remote
/// answers as it would answer the sandbox.
class StandIn {
public:
    StandIn(const OutsideGit& git, std::string folder, const Order& order)
        : m_git(git), m_folder(std::move(folder)), m_order(order)
    {}

    Result<> reset() const
    {
        return resetRepository(m_folder, m_order.wants.begin()->size() == sha256Digits);
    }

    /// Those that are here, each with `suffix` applied.
    Result<Ids> present(const Ids& ids, std::string_view suffix = {}) const
    {
        if (ids.empty())
            return Ids();
        return git::commitsIn(TRY(
            m_git.read({m_folder, {"cat-file", "--batch-check=%(objectname)"}, idLines(ids, "", suffix)})));
    }

    Result<sys::UniqueFd> serve() const
    {
        Ids before = TRY(present(m_order.shallow, "^{commit}"));
        // The remote can only deepen commits that are named to it, and git names only those that it has.
        const bool isTipsOnly = m_order.depth == 1 && !m_order.isDepthRelative;
        if (m_order.deepens() && !isTipsOnly && before != m_order.shallow) {
            TRY(download(before, {}));
            before = TRY(present(m_order.shallow, "^{commit}"));
        }
        const Ids after = TRY(download(before, depthOptions()));
        return pack(idsWithout(after, m_order.shallow), idsWithout(before, after));
    }

private:
    std::vector<std::string> depthOptions() const
    {
        std::vector<std::string> options;
        if (m_order.depth > 0)
            options.push_back((m_order.isDepthRelative ? "--deepen=" : "--depth=") +
                              std::to_string(m_order.depth));
        if (m_order.since > 0)
            options.push_back("--shallow-since=@" + std::to_string(m_order.since) + " +0000");
        for (const auto& name : m_order.excluded)
            options.push_back("--shallow-exclude=" + name);
        return options;
    }

    /// Returns the commits that are shallow afterwards.
    Result<Ids> download(const Ids& shallow, const std::vector<std::string>& options) const
    {
        std::string refs;
        for (const auto& id : TRY(present(m_order.haves, "^{commit}")))
            refs.append(id).append(" refs/heads/have-").append(id).push_back('\n');
        TRY(sys::writeFileAt(AT_FDCWD, m_folder + "/packed-refs", refs));
        if (!shallow.empty())
            TRY(sys::writeFileAt(AT_FDCWD, m_folder + "/shallow", idLines(shallow)));

        std::vector<std::string> arguments{"-c", "fetch.unpackLimit=1"};
        // The user's refs spare a download only if their history ends where the sandbox's does.
        if (!m_order.shallow.empty() || m_order.deepens() ||
            sys::exists(m_git.usersRepository() + "/shallow"))
            arguments.insert(arguments.end(), {"-c", "core.alternateRefsCommand=true"});
        arguments.insert(arguments.end(), {"fetch", "--progress", "--no-tags", "--no-auto-gc", "--stdin",
                                           "--no-recurse-submodules", "--no-write-commit-graph",
                                           "--no-write-fetch-head", "--update-shallow"});
        arguments.insert(arguments.end(), options.begin(), options.end());
        if (!m_order.filter.empty())
            arguments.push_back("--filter=" + m_order.filter);
        arguments.emplace_back("origin");
        TRY(m_git.read({m_folder, arguments, idLines(m_order.wants), fetchingPatience}));

        const std::string file = m_folder + "/shallow";
        Ids after = sys::exists(file) ? git::commitsIn(TRY(sys::readFile(file))) : Ids();
        TRY(reset());
        return after;
    }

    // As upload-pack does it. The pack is not thin, since a delta would tell of its base, and the sandbox
    // may name any object of the user's as one that it has.
    Result<sys::UniqueFd> pack(const Ids& shallow, const Ids& unshallow) const
    {
        const std::string revisions = idLines(m_order.shallow, "--shallow ") +
                                      idLines(shallow, "--shallow ") + idLines(m_order.wants) +
                                      TRY(parentsOf(unshallow)) + idLines(TRY(present(m_order.haves)), "^");
        std::vector<std::string> arguments{"pack-objects", "--revs", "--stdout", "--delta-base-offset", "-q"};
        if (!m_order.filter.empty())
            arguments.insert(arguments.end(), {"--filter=" + m_order.filter, "--missing=allow-any"});
        auto file = TRY(namelessFile(m_folder, idLines(shallow, "shallow ") +
                                                   idLines(unshallow, "unshallow ") + "pack\n"));
        TRY(m_git.writeTo(file.writing.get(), {m_folder, arguments, revisions}));
        return std::move(file.reading);
    }

    Result<std::string> parentsOf(const Ids& commits) const
    {
        if (commits.empty())
            return std::string();
        return m_git.read({m_folder, {"rev-list", "--no-walk", "--stdin"}, idLines(commits, "", "^@")});
    }

    const OutsideGit& m_git;
    std::string m_folder;
    const Order& m_order;
};

} // namespace

Result<std::string> Fetcher::readRefs(const OutsideGit& git)
{
    const std::string repository = m_folder + "/kept";
    TRY(resetRepository(repository, false));
    const auto said = TRY(git.read({repository, {"ls-remote", "--symref", "origin"}, {}, listingPatience}));
    m_advertised.clear();
    std::string refs;
    std::string headsTarget;
    for (const auto& line : text::split(said, '\n')) {
        const auto tab = line.find('\t');
        if (tab == std::string::npos)
            continue;
        const std::string value = line.substr(0, tab);
        const std::string name = line.substr(tab + 1);
        if (constexpr std::string_view mark = "ref: "; name == "HEAD" && value.starts_with(mark))
            headsTarget = value.substr(mark.size());
        // A remote on this machine may be a checkout of the user's.
        if (!git::isObjectName(value) || name == "refs/stash")
            continue;
        m_advertised.insert(value);
        const bool isSymbolic = name == "HEAD" && said.contains('\t' + headsTarget + '\n');
        refs.append(isSymbolic ? '@' + headsTarget : value).append(" ").append(name).push_back('\n');
    }
    const bool isSha256 = !m_advertised.empty() && m_advertised.begin()->size() == sha256Digits;
    return (isSha256 ? ":object-format sha256\n" : "") + refs;
}

Result<sys::UniqueFd> Fetcher::list(const OutsideGit& git)
{
    const std::string refs = TRY(readRefs(git));
    return std::move(TRY(namelessFile(m_folder, refs)).reading);
}

// Git does not ask the remote for an object that it has. So the user's objects are borrowed only for what the
// remote advertises, and for what is not among them.
Result<sys::UniqueFd> Fetcher::fetchBorrowing(const OutsideGit& git, const Order& order)
{
    const std::string repository = m_folder + "/kept";
    const StandIn standIn(git, repository, order);
    TRY(standIn.reset());
    if (!git.usersRepository().empty())
        TRY(sys::writeFileAt(AT_FDCWD, repository + "/objects/info/alternates",
                             git.usersRepository() + "/objects\n"));
    if (!TRY(standIn.present(idsWithout(order.wants, m_advertised))).empty())
        return sys::UniqueFd();
    auto served = standIn.serve();
    if (!served || bytesOfPacks(repository) > mostKeptBytes)
        ignore(sys::removeTree(repository));
    return served;
}

Result<sys::UniqueFd> Fetcher::fetch(const OutsideGit& git, Order order)
{
    if (m_advertised.empty())
        TRY(readRefs(git));
    // A partial clone asks for what it lacks of commits that it has.
    if (!order.filter.empty() && !std::ranges::includes(m_advertised, order.wants)) {
        order.haves.clear();
    } else if (auto served = fetchBorrowing(git, order);
               served ? static_cast<bool>(*served) : served.error().code() != Error::Code::System) {
        return served;
    }
    // Borrowing also fails where the user's repository is shallow or partial in another way than the
    // sandbox's, or has been pruned since the last fetch.
    const std::string repository = m_folder + "/empty";
    const StandIn standIn(git, repository, order);
    TRY(standIn.reset());
    auto served = standIn.serve();
    TRY(sys::removeTree(repository));
    return served;
}

void Fetcher::forget() const
{
    ignore(sys::removeTree(m_folder));
}

} // namespace paddock::remotes
