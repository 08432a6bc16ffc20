#pragma once

#include "core/base/sys/process.h"

#include <ostream>

namespace paddock::test {

struct Outcome {
    int status = -1;
    std::string out;
    std::string err;
};
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A program that a test talks to. It is killed when this goes. Failures throw.
class Running {
public:
    enum class Streams { Pipes, Terminal };

    /// With a terminal, it is the controlling one, of 24 by 80, and everything arrives in `out`.
    Running(const std::vector<std::string>& argv, const sys::Environment& environment,
            const std::string& folder, Streams streams = Streams::Pipes);

    void type(std::string_view bytes);
    void closeInput();
    void resize(int rows, int cols);
    void signal(int number) const { m_child.signal(number); }
    pid_t pid() const { return m_child.pid(); }

    /// Reads until standard output has `text` somewhere after the previous match.
    void await(std::string_view text);
    /// Feeds `input`, closes the input, and reads until the program ends.
    Outcome finish(std::string_view input = {});

private:
    /// False if nothing happened for a minute.
    bool pump(std::string_view& input);

    Streams m_streams;
    sys::UniqueFd m_in;
    sys::UniqueFd m_out;
    sys::UniqueFd m_err;
    sys::Child m_child;
    Outcome m_outcome;
    std::size_t m_seen = 0;
};

} // namespace paddock::test
