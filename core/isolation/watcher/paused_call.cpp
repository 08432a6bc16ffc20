#include "core/isolation/watcher/paused_call.h"

#include "core/base/sys/files.h"

#include <algorithm>
#include <cstring>
#include <linux/seccomp.h>
#include <map>
#include <sys/ioctl.h>
#include <sys/uio.h>

namespace paddock::watch {
namespace {

// From Linux 6.6: switches to the answering thread and back on the same CPU, which makes a pause
// about ten times shorter.
constexpr unsigned long setListenerFlags = SECCOMP_IOW(4, __u64);
constexpr unsigned long syncWakeUp = 1;

/// Reads another process a block at a time, since a program's arguments mostly lie side by side.
class RemoteMemory {
public:
    explicit RemoteMemory(pid_t pid) : m_pid(pid) {}

    /// From `address` to the end of its block; empty if that cannot be read.
    std::string_view from(std::uint64_t address)
    {
        const std::uint64_t start = address - address % blockSize;
        auto [entry, fresh] = m_blocks.try_emplace(start);
        std::string& block = entry->second;
        if (fresh) {
            block.resize(blockSize);
            const iovec local{block.data(), blockSize};
            const iovec remote{reinterpret_cast<void*>(start), blockSize};
            if (::process_vm_readv(m_pid, &local, 1, &remote, 1, 0) != blockSize)
                block.clear();
        }
        return block.empty() ? std::string_view() : std::string_view(block).substr(address - start);
    }

    std::optional<std::string> string(std::uint64_t address, std::size_t limit)
    {
        std::string text;
        while (text.size() < limit) {
            const auto bytes = from(address + text.size()).substr(0, limit - text.size());
            if (bytes.empty())
                return std::nullopt;
            const auto end = bytes.find('\0');
            text += bytes.substr(0, end);
            if (end != std::string_view::npos)
                break;
        }
        return text;
    }

    std::optional<std::uint64_t> pointer(std::uint64_t address)
    {
        std::string bytes(from(address).substr(0, 8));
        if (!bytes.empty() && bytes.size() < 8)
            bytes += from(address + bytes.size()).substr(0, 8 - bytes.size());
        std::uint64_t value = 0;
        if (bytes.size() != sizeof value)
            return std::nullopt;
        std::memcpy(&value, bytes.data(), sizeof value);
        return value;
    }

private:
    static constexpr ssize_t blockSize = 2048;
    pid_t m_pid;
    std::map<std::uint64_t, std::string> m_blocks;
};

} // namespace

std::optional<std::string> PausedCall::readString(std::uint64_t address, std::size_t limit) const
{
    return RemoteMemory(thread).string(address, limit);
}

PausedCall::Strings PausedCall::readStrings(std::uint64_t address, std::size_t limit) const
{
    RemoteMemory memory(thread);
    Strings strings;
    for (std::size_t used = 0; address != 0; address += sizeof address) {
        const auto pointer = memory.pointer(address);
        if (pointer == 0)
            break;
        auto item = pointer && used < limit ? memory.string(*pointer, limit - used) : std::nullopt;
        if (!item) {
            strings.truncated = true;
            break;
        }
        strings.truncated = item->size() == limit - used;
        used += item->size() + sizeof address;
        strings.items.push_back(std::move(*item));
    }
    return strings;
}

std::string PausedCall::procPath(std::string_view entry) const
{
    return sys::joinPath("/proc/" + std::to_string(thread), entry);
}

std::string PausedCall::absolutePath(int dir, const std::string& path) const
{
    if (path.starts_with('/'))
        return path;
    const auto base =
        sys::readLinkAt(AT_FDCWD, procPath(dir == AT_FDCWD ? "cwd" : "fd/" + std::to_string(dir)));
    return sys::joinPath(base.value_or(""), path.starts_with("./") ? path.substr(2) : path);
}

Listener::Listener(sys::UniqueFd fd) : m_fd(std::move(fd))
{
    ::ioctl(m_fd.get(), setListenerFlags, syncWakeUp);
}

std::optional<PausedCall> Listener::receive() const
{
    seccomp_notif raw{};
    if (::ioctl(fd(), SECCOMP_IOCTL_NOTIF_RECV, &raw) < 0)
        return std::nullopt;
    PausedCall call{raw.id, static_cast<pid_t>(raw.pid), raw.data.nr};
    std::ranges::copy(raw.data.args, call.arguments.begin());
    return call;
}

bool Listener::resume(const PausedCall& call) const
{
    seccomp_notif_resp answer{.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    return sys::retry([&] { return ::ioctl(fd(), SECCOMP_IOCTL_NOTIF_SEND, &answer); }) == 0;
}

void Listener::refuse(const PausedCall& call) const
{
    seccomp_notif_resp answer{.id = call.id, .error = -EPERM};
    sys::retry([&] { return ::ioctl(fd(), SECCOMP_IOCTL_NOTIF_SEND, &answer); });
}

bool Listener::isWaiting(const PausedCall& call) const
{
    return sys::retry([&] { return ::ioctl(fd(), SECCOMP_IOCTL_NOTIF_ID_VALID, &call.id); }) == 0;
}

} // namespace paddock::watch
