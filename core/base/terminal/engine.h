#pragma once

#include "core/base/terminal/cell.h"

#include <memory>

struct VTerm;

namespace paddock::terminal {

/// libvterm's state machine at one size. It moves the cursor, wraps, scrolls within margins and maps
/// character sets, and tells a target what to draw.
///
/// libvterm trusts its input, and has faults in parsing, resizing and combining characters. It therefore
/// gets only sequences that Screen composed, with numbers in range, and a new size gets a new engine.
class Engine {
public:
    /// Ranges leave out their end.
    struct Area {
        int top, bottom, left, right;
    };
    class Target {
    public:
        virtual void putCharacter(char32_t character, int width, Position position) = 0;
        /// Positive numbers move the content up and to the left.
        virtual void scroll(Area area, int up, int left) = 0;
        virtual void erase(Area area) = 0;

    protected:
        ~Target() = default;
    };

    /// The target has to outlive the engine.
    Engine(int rows, int cols, Target& target);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Printable ASCII, or whole sequences.
    void write(std::string_view bytes);
    /// A character beyond ASCII, 1 or 2 cells wide.
    void write(char32_t character, int width);
    Position cursor() const;

private:
    struct Callbacks;

    VTerm* m_vterm;
    Target& m_target;
    char32_t m_character = 0;
};

} // namespace paddock::terminal
