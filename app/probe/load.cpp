// Uses a stated amount of something. The last argument is how many seconds to keep it afterwards, which
// gives a watchdog time to notice.

#include "app/probe/probe.h"

#include <chrono>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace paddock::probe {
namespace {

constexpr std::size_t megabyte = 1 << 20;

Answer keepFor(const Arguments& given)
{
    ::sleep(std::stoi(given.back()));
    return {};
}

Answer useMemory(const Arguments& given)
{
    const std::size_t size = std::stoul(given[0]) * megabyte;
    void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return {errno};
    std::memset(memory, 1, size);
    return keepFor(given);
}

Answer useProcesses(const Arguments& given)
{
    Answer answer;
    std::vector<pid_t> children;
    for (int left = std::stoi(given[0]); left > 0 && answer.error == 0; --left) {
        const pid_t child = ::fork();
        if (child == 0)
            ::_exit(::pause());
        answer = answerOf(child);
        if (child > 0)
            children.push_back(child);
    }
    if (answer.error == 0)
        keepFor(given);
    for (const pid_t child : children)
        ::kill(child, SIGKILL);
    while (::wait(nullptr) > 0) {
    }
    return answer;
}

Answer useDisk(const Arguments& given)
{
    const int file = ::open(given[0].c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
    const std::string block(megabyte, 'x');
    for (int left = std::stoi(given[1]); left > 0; --left)
        if (file < 0 || ::write(file, block.data(), block.size()) < 0)
            return {errno};
    return keepFor(given);
}

/// Computes for some milliseconds of CPU time, and says how many passed on the clock meanwhile.
Answer useCpu(const Arguments& given)
{
    using namespace std::chrono;
    const auto start = steady_clock::now();
    const std::clock_t end = std::clock() + std::stol(given[0]) * (CLOCKS_PER_SEC / 1000);
    while (std::clock() < end) {
    }
    return {0, std::to_string(duration_cast<milliseconds>(steady_clock::now() - start).count())};
}

} // namespace

Operations loadOperations()
{
    return {
        {"use-memory", {2, useMemory}}, {"use-processes", {2, useProcesses}}, {"use-disk", {3, useDisk}},
        {"use-cpu", {1, useCpu}},       {"use-time", {1, keepFor}},
    };
}

} // namespace paddock::probe
