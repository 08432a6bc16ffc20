#include "core/network/secrets/sources.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <fmt/format.h>
#include <map>
#include <mutex>
#include <poll.h>
#include <unistd.h>

namespace paddock::secrets {
namespace {

/// The exit status of paddock-keyring for a name that the keyring lacks.
constexpr int keyringLacksIt = 3;

/// The values that no keyring took. Thread-safe.
class MemoryKeyring {
public:
    static MemoryKeyring& instance()
    {
        static MemoryKeyring only;
        return only;
    }

    void put(const std::string& name, const std::string& value)
    {
        const std::scoped_lock lock(m_mutex);
        m_values[name] = value;
    }

    bool erase(const std::string& name)
    {
        const std::scoped_lock lock(m_mutex);
        return m_values.erase(name) > 0;
    }

    std::map<std::string, std::string> values() const
    {
        const std::scoped_lock lock(m_mutex);
        return m_values;
    }

private:
    mutable std::mutex m_mutex;
    std::map<std::string, std::string> m_values;
};

Result<sys::Captured> collectOutput(sys::Child& child, int output, const Owner& owner)
{
    const auto deadline = std::chrono::steady_clock::now() + owner.patience;
    sys::Captured captured;
    // The child's end decides, since an agent that it started may keep the pipe open.
    std::array<pollfd, 2> watched{{{output, POLLIN, 0}, {child.pidFd(), POLLIN, 0}}};
    for (;;) {
        if (owner.cancelled())
            return fail(Error::Code::Cancelled, "it was cancelled");
        if (std::chrono::steady_clock::now() > deadline)
            return fail(Error::Code::Limit, "it did not answer in time; unlock whatever it waits for");
        if (::poll(watched.data(), watched.size(), 100) <= 0)
            continue;
        if (!watched[0].revents)
            break;
        std::array<char, 4096> buffer;
        const auto count = sys::retry([&] { return ::read(output, buffer.data(), buffer.size()); });
        if (count <= 0)
            watched[0].fd = -1;
        else if (captured.output.append(buffer.data(), count).size() > longestValue + 2)
            return fail(Error::Code::Limit, "a value has at most 16 kB");
    }
    captured.status = child.wait().value_or(0);
    return captured;
}

/// `input` has to fit into a pipe. A program that is given up on is killed with all that it started.
Result<sys::Captured> runFor(const Owner& owner, std::vector<std::string> argv, std::string_view input = {})
{
    auto in = TRY(sys::makePipe());
    TRY(sys::setNonBlocking(in.write.get()));
    if (::write(in.write.get(), input.data(), input.size()) != std::ssize(input))
        return fail(Error::Code::Limit, "the value does not fit into a pipe; close some programs");
    in.write.reset();
    auto out = TRY(sys::makePipe());
    const sys::SpawnOptions options{.argv = std::move(argv),
                                    .environment = owner.environment,
                                    .folder = sys::isFolder(owner.home) ? owner.home : "/",
                                    .fds = {in.read.get(), out.write.get()},
                                    .newSession = true};
    auto child = TRY(sys::spawn(options));
    out.write.reset();
    auto captured = collectOutput(child, out.read.get(), owner);
    if (!captured)
        ::kill(-child.pid(), SIGKILL);
    return captured;
}

Result<std::string> askKeyring(const std::string& verb, const std::string& name, const Owner& owner,
                               std::string_view input = {})
{
    TRY(policy::checkKeyringName(name));
    const auto program = TRY(sys::siblingProgram("paddock-keyring"));
    auto answer = TRY(runFor(owner, {program, verb, name}, input));
    if (answer.status == keyringLacksIt)
        return fail(Error::Code::NotFound,
                    "there is no such entry; add it with `paddock secret set " + name + "`");
    // Its own words are D-Bus's, and no help.
    if (answer.status == 1)
        return fail(Error::Code::Unsupported,
                    "no keyring answers; start and unlock GNOME Keyring, KWallet or "
                    "KeePassXC, or use an env: or command: source");
    if (answer.status != 0)
        return fail(Error::Code::System, fmt::format("paddock-keyring ended with status {}", answer.status));
    return std::move(answer.output);
}

Result<std::string> readSource(const policy::Secret& secret, const Owner& owner)
{
    const std::string name = secret.sourceName();
    if (secret.source() == policy::Secret::Source::Keyring) {
        const auto inMemory = MemoryKeyring::instance().values();
        return inMemory.contains(name) ? inMemory.at(name) : askKeyring("get", name, owner);
    }
    if (secret.source() == policy::Secret::Source::Environment) {
        if (text::trim(sys::valueOf(owner.environment, name)).empty())
            return fail(Error::Code::NotFound, "it is not set; set it and try again");
        return owner.environment.at(name);
    }
    auto ran = TRY(runFor(owner, {"/bin/sh", "-c", name}));
    if (ran.status != 0)
        return fail(Error::Code::NotFound,
                    fmt::format("it ended with status {}; run it in a terminal to see why", ran.status));
    if (ran.output.ends_with('\n'))
        ran.output.pop_back();
    return std::move(ran.output);
}

Result<> checkValue(std::string_view value)
{
    if (text::trim(value).empty())
        return fail(Error::Code::NotFound, "the value is empty");
    if (value.size() > longestValue)
        return fail(Error::Code::Limit, "a value has at most 16 kB");
    if (value.contains('\0'))
        return fail(Error::Code::Invalid, "a value cannot hold a NUL byte");
    return {};
}

Result<std::string> readChecked(const policy::Secret& secret, const Owner& owner)
{
    std::string value = TRY(readSource(secret, owner));
    TRY(checkValue(value));
    if (secret.plain)
        return value;
    const std::string_view trimmed = text::trim(value);
    if (std::ranges::any_of(trimmed, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }))
        return fail(Error::Code::Invalid, "the value has several lines or a control character, so it cannot "
                                          "go into a header; take only the key's own line");
    return std::string(trimmed);
}

} // namespace

Result<std::string> fetch(const policy::Secret& secret, const Owner& owner)
{
    auto value = readChecked(secret, owner);
    if (!value)
        return fail(value.error().during("the secret " + secret.env + " needs", secret.sourceInWords()));
    return value;
}

Result<bool> storeInKeyring(const std::string& name, const std::string& value, const Owner& owner,
                            bool mayStayInMemory)
{
    if (const auto valid = checkValue(value); !valid)
        return fail(Error::Code::Invalid, valid.error().message());
    for (std::string_view rest = value; !rest.empty(); rest.remove_prefix(text::decodeUtf8(rest).length))
        if (text::decodeUtf8(rest).length == 0)
            return fail(Error::Code::Invalid, "the keyring takes only UTF-8 text");
    const auto stored = askKeyring("set", name, owner, value);
    if (stored)
        MemoryKeyring::instance().erase(name);
    else if (mayStayInMemory && stored.error().code() == Error::Code::Unsupported)
        MemoryKeyring::instance().put(name, value);
    else
        return fail(stored.error());
    return !stored;
}

std::vector<std::string> namesInMemory()
{
    std::vector<std::string> names;
    for (const auto& [name, value] : MemoryKeyring::instance().values())
        names.push_back(name);
    return names;
}

Result<bool> removeFromKeyring(const std::string& name, const Owner& owner)
{
    const bool wasInMemory = MemoryKeyring::instance().erase(name);
    const auto removed = askKeyring("remove", name, owner);
    if (!removed && !wasInMemory && removed.error().code() != Error::Code::NotFound)
        return fail(removed.error());
    return removed || wasInMemory;
}

} // namespace paddock::secrets
