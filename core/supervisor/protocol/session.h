#pragma once

#include "core/api/types/sandbox.h"

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace paddock::session {

/// The first three are the descriptors' numbers.
enum class Stream : std::uint8_t { Stdin, Stdout, Stderr, Terminal };

struct Size {
    int rows = 24;
    int cols = 80;
};

struct Colors {
    std::uint32_t foreground = 0;
    std::uint32_t background = 0;
};

/// What a command is connected to.
struct Streams {
    std::optional<Size> terminal;
    std::optional<Colors> colors;
    std::uint8_t pipes = 0b111; ///< Bit N: descriptor N is a pipe.
    bool mergeStderr = false;
    std::optional<std::chrono::milliseconds> timeout;
    bool unattended = false; ///< It is an agent that does one task, and takes no prompts.

    bool readsPipe() const { return !terminal || (pipes & 1) != 0; }
};

/// A terminal's content; see OuterTerminal::repaint().
struct Screen {
    Size size;
    std::string repaint;
};

using api::Denial;
using api::ExitCause;

/// How a command ended.
struct Exit {
    int code = 0; ///< Its exit code, or 128 plus the signal.
    std::chrono::milliseconds duration{};
    std::optional<ExitCause> cause; ///< Empty if it ended by itself.
    std::string errorMessage;
    std::vector<Denial> denials;
    bool kept = true;
    bool recoverable = false; ///< It was not kept, but is set aside.
    std::size_t changes = 0;
};

} // namespace paddock::session
