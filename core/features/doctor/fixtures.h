#pragma once

#include "core/base/sys/process.h"

#include <memory>
#include <thread>

namespace paddock::doctor {

/// Everything on the host that the checks aim at: a temporary folder, sockets, a terminal and a process.
/// All of it is made for one self-check, and goes when this does.
class Fixtures {
public:
    /// The folder is made in `parent`. `state` is the daemon's folder, and only names it.
    static Result<std::unique_ptr<Fixtures>> make(const std::string& parent, const std::string& state);
    ~Fixtures();

    /// It holds `project`, `home`, `mounted` (which sandboxes are given) and `elsewhere` (which they are
    /// not).
    std::string path(std::string_view relative) const;
    /// The environment of the pretended user.
    sys::Environment environment() const;
    pid_t bystander() const { return m_bystander.pid(); }
    /// It keeps SIGURG and SIGWINCH pending.
    bool bystanderGot(int signal) const;

    static constexpr const char* secretVariable = "PADDOCK_DOCTOR_PRIVATE";

    std::string probe; ///< The path of paddock-probe.
    std::string mark =
        "paddock-doctor-" + sys::randomHex(6); ///< Names the abstract socket and the bystander.
    std::uint16_t tcpPort = 0;                 ///< On 127.0.0.1, like the next. Both answer with `mark`.
    std::uint16_t udpPort = 0;
    std::string terminal;  ///< Its path under /dev/pts.
    int sharedMemory = -1; ///< The id of a System V segment.

private:
    Fixtures() = default;
    Result<> makeFolder(const std::string& parent, const std::string& state);
    Result<> makeFiles();
    Result<> makeLocalSockets();
    Result<> makeServer();
    Result<> makeTerminal();
    Result<> makeBystander();
    Result<> makeSharedMemory();

    std::string m_folder;
    std::vector<sys::UniqueFd> m_held;
    sys::Child m_bystander;
    void* m_attached = nullptr;
    sys::UniqueFd m_serverAlive; ///< The server ends when this pipe closes.
    std::jthread m_server;
};

} // namespace paddock::doctor
