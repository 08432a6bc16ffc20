#pragma once

#include "core/base/sys/process.h"
#include "core/isolation/keeper/messages.h"

#include <map>
#include <memory>
#include <mutex>

namespace paddock::backend {

/// The daemon's side of a paddock-keeper, with which it leaves notes for the next daemon. Those stay in
/// memory, so they may hold secrets, and the runner cannot reach them, so they can be believed. Thread-safe.
class Keeper {
public:
    /// What a keeper hands over.
    struct Linked {
        std::shared_ptr<Keeper> keeper;
        sys::UniqueFd runner; ///< A socket.
        sys::UniqueFd pids;   ///< The runner's PID namespace, at a start.
    };
    /// Starts the program, which then waits for startRunner().
    static Result<std::shared_ptr<Keeper>> start();
    /// `users` is the helper's user namespace.
    static Result<Linked> startRunner(std::shared_ptr<Keeper> keeper, int users,
                                      std::vector<std::uint16_t> forbiddenPorts);
    /// One that has no sandbox, and only holds notes.
    static Result<std::shared_ptr<Keeper>> startAlone();
    /// Reaches one that an earlier daemon left. If that speaks another protocol, it is ended with its
    /// sandbox, and the error is Code::Unsupported.
    static Result<Linked> adopt(const std::string& socketPath);
    /// Ends it and its runner, and waits for that, unless it was released.
    ~Keeper() { end(); }

    /// Replaces the note with this key. The descriptors are copied.
    template <typename T>
    void keep(const std::string& key, const T& value, const std::vector<int>& fds = {})
    {
        keepBytes(key, codec::encode(value), fds);
    }
    void forget(const std::string& key);

    template <typename T>
    struct Recalled {
        T value;
        std::vector<sys::UniqueFd> fds;
    };
    /// Hands out, once, those of the last daemon's notes whose keys start so, in the order of their keys.
    template <typename T>
    std::vector<Recalled<T>> recallAll(const std::string& prefix)
    {
        std::vector<Recalled<T>> found;
        for (auto& note : take(prefix))
            if (auto value = codec::decode<T>(note.bytes))
                found.push_back({std::move(*value), std::move(note.fds)});
        return found;
    }
    template <typename T>
    std::optional<T> recall(const std::string& key)
    {
        auto found = recallAll<T>(key);
        return found.empty() ? std::nullopt : std::optional(std::move(found.front().value));
    }

    int runnerPid() const { return m_runnerPid; }
    /// Readable once it has ended.
    int pidFd() const { return m_process.pidFd(); }
    void killRunner() const;
    /// Returns when its runner can no longer connect to these ports of the machine's loopback, or is dead.
    void forbidPorts(std::vector<std::uint16_t> ports);
    /// See keeper::Outlast. Only now are the notes sent, since until then nobody could want them.
    Result<> outlast(const std::string& socketPath, int helper = -1);
    /// After either, calls do nothing.
    void end();
    void release();

private:
    struct Note {
        std::string bytes;
        std::vector<sys::UniqueFd> fds;
    };
    Keeper(sys::Child process, sys::UniqueFd socket);
    static Result<Linked> link(std::shared_ptr<Keeper> keeper);
    Result<wire::Message> receive();
    Result<> awaitGreeting();
    void keepBytes(const std::string& key, std::string bytes, const std::vector<int>& fds);
    std::vector<Note> take(const std::string& prefix);
    /// The caller has the lock.
    Result<> tell(const keeper::FromDaemon& message, const std::vector<int>& fds = {});

    std::mutex m_mutex;
    sys::Child m_process; ///< An adopted one is nobody's child, but can be signalled and waited for.
    wire::Channel m_channel;
    sys::UniqueFd m_runner; ///< Its pidfd.
    int m_runnerPid = 0;
    std::string m_socketPath; ///< Empty until it outlasts the daemon.
    std::map<std::string, Note> m_unsent;
    std::map<std::string, Note> m_recalled;
};

} // namespace paddock::backend
