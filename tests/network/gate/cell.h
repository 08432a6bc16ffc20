#pragma once

#include "core/base/sys/process.h"
#include "core/network/gate/gate.h"
#include "tests/support/world/temp_folder.h"

namespace paddock::test {

/// The least sandbox that the gate can serve: user, network, mount and PID namespaces with the capture set
/// up, and a process 1 named "cell" that does as it is told. Failures throw.
class Cell {
public:
    enum class Ipv6 { On, Off };

    explicit Cell(Ipv6 ipv6 = Ipv6::On);
    Cell(const Cell&) = delete;
    Cell& operator=(const Cell&) = delete;
    ~Cell();

    /// Can be taken once.
    gate::Descriptors takeDescriptors() { return std::move(m_descriptors); }

    /// Starts a shell command inside. The descriptor yields its output and errors.
    sys::UniqueFd start(const std::string& command);
    std::string run(const std::string& command);
    /// A socket in the cell's network. Process 1 keeps a copy open if it is to be the `owner`.
    sys::UniqueFd socket(int family, int type, bool owner = false);

private:
    std::vector<sys::UniqueFd> ask(const std::string& request);

    TempFolder m_files;
    sys::UniqueFd m_control;
    pid_t m_maker = 0;
    gate::Descriptors m_descriptors;
};

} // namespace paddock::test
