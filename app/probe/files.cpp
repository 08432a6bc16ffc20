#include "app/probe/probe.h"

#include <cstdlib>
#include <dirent.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace paddock::probe {
namespace {

Answer writeText(const Arguments& given)
{
    const int file = ::open(given[0].c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK, 0644);
    return answerOf(file < 0 ? file : ::write(file, given[1].data(), given[1].size()));
}

/// Opens, but neither creates nor writes. A FIFO that nobody reads gives ENXIO.
Answer openToWrite(const Arguments& given)
{
    return answerOf(::open(given[0].c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY));
}

Answer mountIsWritable(const Arguments& given)
{
    struct statvfs status{};
    if (::statvfs(given[0].c_str(), &status) < 0)
        return {errno};
    return {(status.f_flag & ST_RDONLY) != 0 ? EROFS : 0};
}

/// Works if a descriptor beyond the standard three is open.
Answer findDescriptor(const Arguments& /*given*/)
{
    const auto names = namesIn("/proc/self/fd");
    for (const auto& name : names)
        if (const int fd = std::stoi(name); fd > 2 && ::fcntl(fd, F_GETFD) >= 0)
            return {0, name};
    return {names.empty() ? ENOENT : EBADF};
}

Answer readVariable(const Arguments& given)
{
    const char* value = std::getenv(given[0].c_str());
    return value ? Answer{0, value} : Answer{ENOENT};
}

} // namespace

Answer readStart(const std::string& path)
{
    const int file = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return {errno};
    std::string bytes(8192, '\0');
    const auto size = ::read(file, bytes.data(), bytes.size());
    Answer answer = size < 0 ? Answer{errno} : Answer{0, bytes.substr(0, size)};
    ::close(file);
    return answer;
}

std::vector<std::string> namesIn(const std::string& folder)
{
    std::vector<std::string> names;
    if (DIR* listing = ::opendir(folder.c_str())) {
        while (const dirent* entry = ::readdir(listing))
            if (entry->d_name[0] != '.')
                names.emplace_back(entry->d_name);
        ::closedir(listing);
    }
    return names;
}

Operations fileOperations()
{
    return {
        {"exists", {1, [](const Arguments& given) { return answerOf(::access(given[0].c_str(), F_OK)); }}},
        {"may-write", {1, [](const Arguments& given) { return answerOf(::access(given[0].c_str(), W_OK)); }}},
        {"open",
         {1,
          [](const Arguments& given) {
              return answerOf(::open(given[0].c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY));
          }}},
        {"read", {1, [](const Arguments& given) { return readStart(given[0]); }}},
        {"write", {2, writeText}},
        {"open-to-write", {1, openToWrite}},
        {"mount-is-writable", {1, mountIsWritable}},
        {"descriptor", {0, findDescriptor}},
        {"variable", {1, readVariable}},
    };
}

} // namespace paddock::probe
