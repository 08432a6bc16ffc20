#include "core/files/tree/stamp.h"

#include <csignal>
#include <fcntl.h>

namespace paddock::tree {

std::string stampOf(const Node& node)
{
    return std::to_string(node.inode) + ':' + std::to_string(node.size) + ':' + std::to_string(node.mtime) +
           ':' + std::to_string(node.ctime);
}

std::string stampOfPath(const std::string& path)
{
    struct stat status{};
    return path + ' ' + (::stat(path.c_str(), &status) == 0 ? stampOf(Node::of(status)) : "") + '\n';
}

Writers writersOf(int file)
{
    // The kernel refuses a read lease on a file that has writers. A program that opens the file while we hold
    // one sends us a signal, and the usual SIGIO would be fatal.
    if (::fcntl(file, F_SETSIG, SIGURG) < 0)
        return Writers::Unknown;
    if (::fcntl(file, F_SETLEASE, F_RDLCK) < 0)
        return errno == EAGAIN ? Writers::Some : Writers::Unknown;
    ::fcntl(file, F_SETLEASE, F_UNLCK);
    return Writers::None;
}

} // namespace paddock::tree
