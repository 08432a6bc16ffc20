#include "core/isolation/namespaces/subordinate_ids.h"

#include "core/base/sys/caller.h"
#include "core/base/sys/cancellation.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"
#include "core/isolation/namespaces/helper_modes.h"
#include "core/isolation/wire/containers.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unistd.h>

namespace paddock::boot {
namespace {

using IdRange = SubordinateIds::Range;

/// With the user's own as 0, enough for every id that an image commonly has.
constexpr std::uint32_t fewestIds = 65535;
constexpr int mappingPatienceMs = 30000;
constexpr const char* systemPrograms = "/usr/bin:/bin:/usr/local/bin";

struct Lent {
    std::string owner;
    IdRange range;
};

std::vector<Lent> lentIn(const std::string& file)
{
    const auto read = [](const std::string& digits, std::uint32_t& number) {
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        return error == std::errc() && end == digits.data() + digits.size();
    };
    std::vector<Lent> all;
    for (const auto& line : text::split(sys::readFile(file).value_or(""), '\n')) {
        const auto fields = text::split(text::trim(line), ':');
        if (IdRange range; fields.size() == 3 && read(fields[1], range.first) && read(fields[2], range.count))
            all.push_back({fields[0], range});
    }
    return all;
}

std::optional<IdRange> usersRange(const std::vector<Lent>& all, std::uint32_t ownId)
{
    for (const auto& [owner, range] : all)
        if ((owner == sys::account().name || owner == std::to_string(::geteuid())) &&
            range.count >= fewestIds && !range.holds(ownId))
            return range;
    return std::nullopt;
}

Error lacksRange(const std::vector<Lent>& users, const std::vector<Lent>& groups)
{
    std::uint64_t unused = 100000;
    for (const auto* all : {&users, &groups})
        for (const auto& [owner, range] : *all)
            unused = std::max(unused, std::uint64_t{range.first} + range.count);
    const std::string span = std::to_string(unused) + '-' + std::to_string(unused + fewestIds);
    return {
        Error::Code::Unsupported,
        "containers need 65,536 subordinate ids in /etc/subuid and /etc/subgid, which you lack; run `sudo "
        "usermod --add-subuids " +
            span + " --add-subgids " + span + ' ' + text::visible(sys::account().name) + '`'};
}

Result<std::string> findMapper(const std::string& name)
{
    if (auto found = sys::findProgram(name, systemPrograms))
        return std::move(*found);
    return fail(Error::Code::Unsupported,
                "containers need " + name + ", which is not installed; run `sudo apt install uidmap`");
}

Result<> mapWith(const std::string& name, pid_t helper, std::uint32_t ownId, IdRange range)
{
    std::vector<std::string> argv{TRY(findMapper(name)), std::to_string(helper)};
    for (const std::uint32_t number : {ownId, ownId, 1U, range.first, range.first, range.count})
        argv.push_back(std::to_string(number));
    auto errors = TRY(sys::makePipe());
    // Half a mapping is of no use, and a removal that was cancelled may still need this helper.
    const sys::CancellationScope shield;
    const auto ran =
        TRY(sys::capture({.argv = argv, .fds = {-1, -1, errors.write.get()}}, mappingPatienceMs));
    if (ran.status == 0)
        return {};
    errors.write.reset();
    return fail(Error::Code::Unsupported,
                "your subordinate ids cannot be mapped (" +
                    text::visible(text::trim(sys::readAll(errors.read.get(), 4096).value_or(""))) +
                    "); check that `podman unshare true` works, and then run `paddock daemon stop`");
}

} // namespace

Result<SubordinateIds> SubordinateIds::find()
{
    // Root in a container would be the machine's, which owns the kernel's settings.
    if (::geteuid() == 0)
        return fail(Error::Code::Unsupported, "root's sandboxes cannot run containers; use an ordinary user");
    const auto lentUsers = lentIn("/etc/subuid");
    const auto lentGroups = lentIn("/etc/subgid");
    const auto users = usersRange(lentUsers, ::geteuid());
    const auto groups = usersRange(lentGroups, ::getegid());
    if (!users || !groups)
        return fail(lacksRange(lentUsers, lentGroups));
    TRY(findMapper("newuidmap"));
    return SubordinateIds{*users, *groups};
}

Result<HelperLink> SubordinateIds::startHelper() const
{
    auto helper = TRY(startOwnHelper(wire::subordinateIdsMode));
    TRY(mapWith("newuidmap", helper.process.pid(), ::geteuid(), users));
    TRY(mapWith("newgidmap", helper.process.pid(), ::getegid(), groups));
    return helper;
}

} // namespace paddock::boot
