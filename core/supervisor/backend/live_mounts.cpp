#include "core/supervisor/backend/live_mounts.h"

#include "core/base/sys/files.h"
#include "core/base/sys/sockets.h"
#include "core/base/text/bytes.h"
#include "core/files/tree/copy.h"
#include "core/isolation/rootfs/machine_mounts.h"

#include <algorithm>
#include <linux/openat2.h>
#include <ranges>
#include <unistd.h>

namespace paddock::backend {
namespace {

/// Where a path appears when it cannot have its own place: "/host" and then the path.
constexpr std::string_view displacedRoot = "/host";
constexpr const char* mountNotes = "mount ";
constexpr int mountPatienceMs = 60000;
constexpr off_t largestCopiedFile = 1 << 30;

Result<> copyGrantedFile(const std::string& source, const std::string& copy)
{
    const auto from =
        TRY(sys::openResolved(AT_FDCWD, source, O_RDONLY | O_NONBLOCK | O_NOCTTY, RESOLVE_NO_SYMLINKS));
    const auto status = TRY(sys::statAt(from.get()));
    if (!S_ISREG(status.st_mode) || status.st_size > largestCopiedFile)
        return fail(Error::Code::Limit,
                    "only a plain file of at most 1 GB can be a copy; grant it read-only");
    const auto to =
        TRY(sys::openAt(AT_FDCWD, copy, O_WRONLY | O_CREAT | O_EXCL, (status.st_mode & 0777) | 0600));
    return tree::copyContent(from.get(), to.get());
}

} // namespace

LiveMounts::LiveMounts(sys::UniqueFd helper, sys::UniqueFd root, std::string scratch,
                       std::shared_ptr<Keeper> notes, Examine examine)
    : m_helper(std::move(helper), 0), m_root(std::move(root)), m_scratch(std::move(scratch)),
      m_notes(std::move(notes)), m_examine(std::move(examine))
{
    for (auto& [facts, fds] : m_notes->recallAll<Facts>(mountNotes))
        m_mounted.push_back({std::move(facts), fds.empty() ? sys::UniqueFd() : std::move(fds.front())});
}

template <typename Request>
Result<wire::Message> LiveMounts::ask(const Request& request, int mount)
{
    auto sockets = TRY(sys::makeSocketPair());
    std::vector fds{sockets.second.get()};
    if (mount >= 0)
        fds.push_back(mount);
    TRY(m_helper.send(request, fds));
    sockets.second.reset();
    auto answer = TRY(wire::Channel(std::move(sockets.first), wire::replyLimit).receive(mountPatienceMs));
    if (answer.kind == wire::Kind::Failed)
        return fail(TRY(answer.template as<wire::Failed>()).error());
    return answer;
}

Result<std::vector<wire::Mount>> LiveMounts::stepsFor(const MachinePath& source, bool asCopy)
{
    using Step = wire::Mount::Type;
    const std::string staged = wire::Attach::stagedPath;
    const rootfs::MachineMounts host(wire::Attach::emptyFolder);
    std::vector<wire::Mount> steps;
    if (!asCopy) {
        TRY(host.addReadOnly(steps, source.path, staged));
        for (const auto& folder : source.masked)
            steps.push_back({Step::Mask, staged + folder.substr(source.path.size())});
        // A larger request would end the helper, and the sandbox with it.
        if (codec::encode(wire::Attach{steps, source.path}).size() > wire::helperMessageLimit / 2)
            return fail(Error::Code::Limit,
                        "too many file systems are mounted in it; name a narrower folder");
        return steps;
    }
    if (!source.masked.empty())
        return fail(Error::Code::Invalid, "it holds " + text::visible(source.masked.front()) +
                                              ", which stays hidden, so it can only be granted read-only");
    const std::string layer = TRY(sys::realPath(m_scratch)) + "/granted-" + sys::randomHex(4);
    if (source.isFolder) {
        TRY(host.addCopyOnWrite(steps, source.path, staged, layer));
        return steps;
    }
    TRY(copyGrantedFile(source.path, layer));
    steps.push_back({Step::BindWritable, staged, {layer}});
    return steps;
}

Result<std::string> LiveMounts::add(const std::string& grant, const std::string& path, bool asCopy)
{
    const auto known =
        std::ranges::find_if(m_mounted, [&](const Mounted& one) { return one.grant == grant && one.mount; });
    if (known != m_mounted.end())
        return known->target;
    // The keys sort in the order of mounting.
    constexpr long long first = 1'000'000'000'000;
    const auto last = m_mounted.empty()
                          ? first
                          : std::stoll(m_mounted.back().note.substr(std::string_view(mountNotes).size()));
    const Facts wanted{mountNotes + std::to_string(last + 1), grant, path, asCopy};
    m_notes->keep(wanted.note, wanted);
    auto mounted = attach(wanted);
    if (!mounted) {
        m_notes->forget(wanted.note);
        return fail(mounted.error());
    }
    m_notes->keep<Facts>(wanted.note, *mounted, {mounted->mount.get()});
    return m_mounted.emplace_back(std::move(*mounted)).target;
}

Result<LiveMounts::Mounted> LiveMounts::attach(Facts facts)
{
    const std::string path = facts.path;
    const bool asCopy = facts.asCopy;
    const MachinePath source = TRY(m_examine(path));
    const std::string aside = std::string(displacedRoot) + path;
    auto steps = TRY(stepsFor(source, asCopy));
    wire::Attach request{std::move(steps), source.displaced ? aside : path};
    auto answer = ask(request);
    // There is no place for it among the sandbox's read-only folders.
    if (!answer && answer.error().errnum() == EROFS && !source.displaced) {
        request.mounts = TRY(stepsFor(source, asCopy));
        request.target = aside;
        answer = ask(request);
    }
    if (!answer)
        return fail(answer.error().during("mounting", text::visible(path)));
    if (answer->fds.size() != 1)
        return fail(Error::Code::Protocol, "paddock-helper sent no mount");
    facts.target = request.target;
    return Mounted{std::move(facts), std::move(answer->fds.front())};
}

Result<> LiveMounts::detach(const Mounted& mounted)
{
    if (!mounted.mount)
        return fail(Error::Code::State, "the daemon died while it was being mounted");
    // EINVAL says that it is not mounted any more.
    if (const auto done = ask(wire::Detach{}, mounted.mount.get()); !done && done.error().errnum() != EINVAL)
        return fail(done.error());
    m_notes->forget(mounted.note);
    // An empty stand-in would stay in the lasting home.
    const std::string name = sys::baseName(mounted.target);
    const auto parent = sys::openBeneath(m_root.get(), '.' + sys::parentPath(mounted.target), O_PATH);
    const auto left = parent ? sys::statAt(parent->get(), name) : fail(parent.error());
    if (left && (S_ISDIR(left->st_mode) || left->st_size == 0))
        ::unlinkat(parent->get(), name.c_str(), S_ISDIR(left->st_mode) ? AT_REMOVEDIR : 0);
    return {};
}

Result<bool> LiveMounts::remove(const std::string& grant)
{
    // What was mounted on top of it goes first, and comes back afterwards.
    std::vector<Mounted> taken;
    for (auto at = std::ranges::find(m_mounted, grant, &Mounted::grant); at != m_mounted.end();) {
        if (!taken.empty() && !sys::isWithin(at->target, taken.front().target)) {
            ++at;
            continue;
        }
        taken.push_back(std::move(*at));
        at = m_mounted.erase(at);
    }
    for (const Mounted& mounted : std::views::reverse(taken))
        TRY(detach(mounted));
    for (const Mounted& mounted : taken)
        if (mounted.grant != grant)
            ignore(add(mounted.grant, mounted.path, mounted.asCopy));
    return !taken.empty();
}

} // namespace paddock::backend
