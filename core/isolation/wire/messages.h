#pragma once

#include "core/isolation/wire/channel.h"

/// Everything that is said to the helper and to init, and heard back.
namespace paddock::wire {

/// The system service may be of another release than the daemon; they talk only if this matches.
constexpr std::uint32_t protocolVersion = 3;

constexpr std::uint32_t helperMessageLimit = 256 << 10;
constexpr std::uint32_t spawnMessageLimit = 8 << 20;
constexpr std::uint32_t replyLimit = 16 << 10;

/// Where the helper (when started by the daemon) and init find their channel.
constexpr int channelFd = 3;
constexpr const char* initPath = "/run/paddock/bin/paddock-init";
/// The `nameserver` of the sandbox's /etc/resolv.conf.
constexpr const char* resolverAddress = "127.53.53.53";
constexpr const char* hostName = "paddock";
/// Root's copy of the helper: the one that the AppArmor profile names and the system service runs.
constexpr const char* installedHelper = "/usr/local/libexec/paddock/paddock-helper";
constexpr const char* serviceSocket = "/run/paddock-helper.sock";

enum class Kind : std::uint16_t {
    Hello = 1,
    Failed,
    Launch,
    Started,
    OpenLocked,
    ReadAttribute,
    Found,
    Attach,
    Detach,
    Prepare,
    Spawn = 100,
    Spawned,
    SpawnFailed,
    Signal,
    Stopped,
    Exited,
    Terminate,
    Restrict,
    MakeSockets,
    SocketsMade,
    Keeper = 200, ///< See core/isolation/keeper/messages.h.
    Runner,       ///< See core/supervisor/protocol.
};

// ---- The helper

/// Its first message, once it holds its privilege. It comes with its user namespace, and from the system
/// service then with the sandbox's cgroup.
struct Hello {
    static constexpr Kind kind = Kind::Hello;
    std::uint32_t version = protocolVersion;
};

struct Failed {
    static constexpr Kind kind = Kind::Failed;
    std::string code;
    std::string message;
    std::int32_t errnum = 0;

    static Failed from(const Error& error)
    {
        return {std::string(codeName(error.code())), error.message(), error.errnum()};
    }
    Error error() const { return {codeFromName(code), message, errnum}; }
};

/// One step in building the root. Sources are real paths outside the sandbox, opened as the user; targets are
/// paths inside, and no link in them is followed.
struct Mount {
    enum class Type : std::uint8_t {
        Folder,       ///< An empty folder.
        Link,         ///< A symbolic link to sources[0].
        Memory,       ///< A tmpfs with `options`.
        BindReadOnly, ///< A file, or a folder with everything mounted beneath it.
        BindWritable,
        Device,  ///< A device node, or a folder of them.
        Overlay, ///< `sources` are the lower layers, top first. Read-only without `upper`.
        Proc,
        Sys,
        Terminals, ///< A devpts of its own.
        Mask,      ///< Covers what is already at the target with something empty.
        Freeze,    ///< Makes what is already at the target read-only, with all beneath it.
        Seal,      ///< Makes the mount at the target read-only, but not those beneath it.
    };
    Type type{};
    std::string target;
    std::vector<std::string> sources;
    std::string upper;
    std::string work;
    std::string options;
};

/// How the descriptors after the first in a Launch put the sandbox into its cgroup.
enum class CgroupEntry : std::uint8_t { None, FolderV2, TasksFilesV1 };

/// Has the helper do now what a Launch needs whatever it says. It is answered only if it fails, and only a
/// Launch may follow.
struct Prepare {
    static constexpr Kind kind = Kind::Prepare;
};

/// Valid once, as the first request or after Prepare. Its first descriptor becomes init's channel.
struct Launch {
    static constexpr Kind kind = Kind::Launch;
    std::vector<Mount> mounts;
    CgroupEntry cgroup = CgroupEntry::None;
    bool trapRenames = false;
    bool unconfinedNestedNamespaces = false;
    /// For a blueprint's set-up: the root stays writable, the user is uid 0 with no capability, and calls
    /// that change an owner or an id succeed and do nothing.
    bool installsIntoImage = false;
    /// The last descriptor is a PID namespace, in which the sandbox's own is made: the runner's.
    bool belowRunner = false;
};

/// Every layer is in place. Init starts once its `execve` is answered on the seccomp descriptor.
/// `Init` is its pidfd.
struct Started {
    static constexpr Kind kind = Kind::Started;
    enum Fd : std::uint8_t { Seccomp, Root, Proc, Gate, ResolverUdp, ResolverTcp, SocketDiag, Init, FdCount };
};

/// Opens one entry of the folder that comes with it, whatever its mode, if the user owns it.
/// This and ReadAttribute are valid only while nothing has been launched.
struct OpenLocked {
    static constexpr Kind kind = Kind::OpenLocked;
    std::string name;
    std::int32_t flags = 0;
};

/// Reads an overlay's extended attribute of the file that comes with it.
struct ReadAttribute {
    static constexpr Kind kind = Kind::ReadAttribute;
    std::string name;
};

/// Answers OpenLocked with a descriptor, and ReadAttribute with a value.
struct Found {
    static constexpr Kind kind = Kind::Found;
    std::vector<std::uint8_t> value;
};

/// Shows more of the machine in the running sandbox. `mounts` are built apart from it, at or below
/// `stagedPath`, following no link in a source, and what is then at `stagedPath` is put at `target`. It comes
/// with a socket for the answer: Found with a descriptor of the new mount, or Failed.
struct Attach {
    static constexpr Kind kind = Kind::Attach;
    static constexpr const char* stagedPath = "/staged";
    /// A source that is an empty folder, and lies in no other source.
    static constexpr const char* emptyFolder = "/proc/fs/empty";
    std::vector<Mount> mounts;
    std::string target;
};

/// Takes an Attach back, wherever the sandbox has moved it. It comes with a socket for the answer, and the
/// mount's descriptor. Only one of these two requests may be under way at a time.
struct Detach {
    static constexpr Kind kind = Kind::Detach;
};

// ---- Init

struct Spawn {
    static constexpr Kind kind = Kind::Spawn;
    std::uint32_t id = 0;
    std::vector<std::string> argv;
    std::vector<std::string> environment;
    std::string folder;
    std::uint32_t umask = 022;
    std::uint16_t rows = 0; ///< 0 for no terminal.
    std::uint16_t cols = 0;
    std::uint8_t pipes = 0; ///< Bit N: descriptor N is a pipe. Otherwise it is the terminal.
    bool mergeStderr = false;
    bool main = false;           ///< When it ends, so does everything else.
    std::uint64_t openFiles = 0; ///< The soft RLIMIT_NOFILE, or 0 to leave it.
    bool hasPipe(int stream) const { return (pipes >> stream & 1) != 0 && !(stream == 2 && mergeStderr); }
};

/// Comes with the terminal's master, if there is one, and then the outer end of each pipe.
struct Spawned {
    static constexpr Kind kind = Kind::Spawned;
    std::uint32_t id = 0;
};

struct SpawnFailed {
    static constexpr Kind kind = Kind::SpawnFailed;
    enum class Stage : std::uint8_t { SetUp, Folder, Program };
    std::uint32_t id = 0;
    Stage stage = Stage::SetUp;
    std::int32_t errnum = 0;
};

struct Signal {
    static constexpr Kind kind = Kind::Signal;
    /// In place of a signal's number: kill the command and everything that it started.
    static constexpr std::int32_t killTree = -1;
    std::uint32_t id = 0;
    std::int32_t number = 0;
};

struct Stopped {
    static constexpr Kind kind = Kind::Stopped;
    std::uint32_t id = 0;
};

struct Exited {
    static constexpr Kind kind = Kind::Exited;
    std::uint32_t id = 0;
    std::int32_t status = 0; ///< As wait() gives it.
};

/// Stands in for a cgroup, where there is none.
struct Restrict {
    static constexpr Kind kind = Kind::Restrict;
    std::uint64_t tasks = 0;         ///< The soft RLIMIT_NPROC, or 0 to leave it.
    std::vector<std::uint16_t> cpus; ///< The only ones to run on, or none to leave them.
};

/// Asks every process to end. Init exits when they have.
struct Terminate {
    static constexpr Kind kind = Kind::Terminate;
};

} // namespace paddock::wire

namespace paddock::codec {
template <>
inline constexpr std::optional<wire::Mount::Type> last<wire::Mount::Type> = wire::Mount::Type::Seal;
template <>
inline constexpr std::optional<wire::CgroupEntry> last<wire::CgroupEntry> = wire::CgroupEntry::TasksFilesV1;
template <>
inline constexpr std::optional<wire::SpawnFailed::Stage> last<wire::SpawnFailed::Stage> =
    wire::SpawnFailed::Stage::Program;
} // namespace paddock::codec
