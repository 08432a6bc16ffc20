#include "core/base/terminal/engine.h"

#include <vterm.h>

namespace paddock::terminal {

struct Engine::Callbacks {
    static Engine& engine(void* user) { return *static_cast<Engine*>(user); }
    static Area area(VTermRect rect) { return {rect.start_row, rect.end_row, rect.start_col, rect.end_col}; }

    static int putGlyph(VTermGlyphInfo* glyph, VTermPos position, void* user)
    {
        const char32_t real = engine(user).m_character;
        engine(user).m_target.putCharacter(real != 0 ? real : glyph->chars[0], glyph->width,
                                           {position.row, position.col});
        return 1;
    }

    static int scroll(VTermRect rect, int up, int left, void* user)
    {
        engine(user).m_target.scroll(area(rect), up, left);
        return 1;
    }

    static int erase(VTermRect rect, int /*selective*/, void* user)
    {
        engine(user).m_target.erase(area(rect));
        return 1;
    }

    static constexpr VTermStateCallbacks table{.putglyph = putGlyph, .scrollrect = scroll, .erase = erase};
};

Engine::Engine(int rows, int cols, Target& target) : m_vterm(vterm_new(rows, cols)), m_target(target)
{
    vterm_set_utf8(m_vterm, 1);
    VTermState* state = vterm_obtain_state(m_vterm);
    // A reset erases the screen, which the target must not hear of.
    vterm_state_reset(state, 1);
    vterm_state_set_callbacks(state, &Callbacks::table, this);
}

Engine::~Engine()
{
    vterm_free(m_vterm);
}

void Engine::write(std::string_view bytes)
{
    // libvterm 0.1 decodes a run of text into an array on the stack.
    constexpr std::size_t longestRun = 512;
    for (std::size_t at = 0; at < bytes.size(); at += longestRun) {
        const auto part = bytes.substr(at, longestRun);
        vterm_input_write(m_vterm, part.data(), part.size());
    }
}

void Engine::write(char32_t character, int width)
{
    // libvterm's width tables are years older than those that programs use, so it gets a stand-in of the
    // right width.
    m_character = character;
    write(width == 2 ? "\xe4\xb8\x80" : "\xc3\xa9");
    m_character = 0;
}

Position Engine::cursor() const
{
    VTermPos position{};
    vterm_state_get_cursorpos(vterm_obtain_state(m_vterm), &position);
    return {position.row, position.col};
}

} // namespace paddock::terminal
