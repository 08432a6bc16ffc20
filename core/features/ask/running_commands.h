#pragma once

#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::ask {

/// The host commands of one run that are under way. They die with the daemon, while their askers live on and
/// ask the next daemon again. That one must not take them for new, or a second yes would run a command twice.
class RunningCommands {
public:
    /// Records the end of those that the last daemon left.
    explicit RunningCommands(const supervisor::Sandbox& sandbox);

    void add(const std::string& request, const std::string& command);
    void remove(const std::string& request);
    /// Whether this command was cut short. It says so only once.
    bool takeCutShort(const std::string& command);

private:
    struct Running {
        std::string command;
        std::int64_t began = 0;
    };
    std::shared_ptr<backend::Keeper> m_notes;
    std::map<std::string, Running> m_running; ///< By request.
    std::vector<std::string> m_cutShort;
};

} // namespace paddock::ask
