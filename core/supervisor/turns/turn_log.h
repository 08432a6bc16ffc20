#pragma once

#include "core/api/types/turns.h"
#include "core/base/sys/result.h"

namespace paddock::turns {

/// The hook report that began a turn. A runner sends it again if the daemon dies too soon.
struct Stamp {
    std::string run;
    std::uint64_t report = 0;
};

struct StoredTurn {
    std::int64_t id = 0;
    std::int64_t parent = 0; ///< The turn before it, or 0.
    std::string sandbox;     ///< The id of the one that has its record and checkpoints. A fork has neither.
    Stamp stamp;
    std::int64_t afterEvent = 0; ///< Its events come after this one.
    std::int64_t lastEvent = 0;
    bool endedLate = false;  ///< Its second checkpoint had to wait for a daemon.
    bool summarised = false; ///< Its files, commands, hosts and requests are filled in, for good.
    api::Turn turn;
    int version = 1;

    void fields(auto& visit)
    {
        visit("version", version);
        visit("id", id);
        visit("parent", parent);
        visit("sandbox", sandbox);
        visit("run", stamp.run);
        visit("report", stamp.report);
        visit("after_event", afterEvent);
        visit("last_event", lastEvent);
        visit("ended_late", endedLate);
        visit("summarised", summarised);
        visit("turn", turn);
    }
    bool isOpen() const { return turn.state == api::TurnState::Working; }
};

/// Where a sandbox stands. A checkpoint has one as its note, and its restore makes that the log's.
struct Head {
    std::int64_t turn = 0;
    /// Only in a note, and so in the log until the sandbox has taken it over.
    std::optional<std::string> conversation;

    void fields(auto& visit)
    {
        visit("turn", turn);
        visit("conversation", conversation);
    }
    bool operator==(const Head&) const = default;
};

/// One sandbox's turns, as files in its workspace's folder. Each names the one before it, so a rewind moves
/// only the head, and can be undone. It is for the sandbox's strand.
class TurnLog {
public:
    explicit TurnLog(const std::string& workspaceFolder) : m_folder(workspaceFolder + "/turns") {}

    Result<Head> head() const;
    Result<> setHead(const Head& head) const;
    /// Unless the head has moved on.
    Result<> dropConversation(const Head& taken) const;
    /// Empty if it is not kept, or is damaged.
    Result<std::optional<StoredTurn>> read(std::int64_t id) const;
    /// The one at the head, if there is any.
    Result<std::optional<StoredTurn>> last() const;
    /// From the oldest that is kept to the head.
    Result<std::vector<StoredTurn>> all() const;

    Result<> save(const StoredTurn& turn) const;
    /// Gives it an id, and makes it the head.
    Result<> append(StoredTurn turn) const;
    Result<> copyTo(const std::string& workspaceFolder) const;

private:
    Result<std::vector<std::int64_t>> ids() const;
    std::string pathOf(std::int64_t id) const { return m_folder + '/' + std::to_string(id) + ".json"; }

    std::string m_folder;
};

} // namespace paddock::turns
