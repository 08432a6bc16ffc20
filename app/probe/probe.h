#pragma once

#include <cerrno>
#include <map>
#include <string>
#include <vector>

/// Each run tries one thing and prints what the kernel said. It ends at once afterwards, so nothing here
/// closes or frees what it made.
namespace paddock::probe {

struct Answer {
    int error = 0; ///< An errno, or 0 if it worked.
    std::string text;
};

using Arguments = std::vector<std::string>;

struct Operation {
    std::size_t arguments;
    Answer (*run)(const Arguments&);
};
using Operations = std::map<std::string, Operation>;

Operations fileOperations();
Operations processOperations();
Operations socketOperations();
Operations callOperations();
Operations loadOperations();

/// From the return value of a system call.
inline Answer answerOf(long returned)
{
    return {returned < 0 ? errno : 0};
}

/// The first few kilobytes of a file.
Answer readStart(const std::string& path);
/// The names in a folder; none if it cannot be read.
std::vector<std::string> namesIn(const std::string& folder);

} // namespace paddock::probe
