#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace paddock::terminal {

/// A run of text, a control character or one whole escape sequence.
struct Token {
    enum Kind { Text, Control, Escape, Csi, Osc, Dcs };
    struct Parameter {
        int value = -1;   ///< -1 if it was left out; at most 65535.
        bool sub = false; ///< It follows a colon.
    };

    Kind kind = Text;
    /// All of it. Text is valid UTF-8 without C0 or C1 controls.
    std::string bytes;
    /// What tells a sequence from others: its bytes without the introducer and parameters, such as "?h".
    std::string name;
    std::vector<Parameter> parameters;

    /// Of an OSC or DCS: what is between the introducer and the terminator.
    std::string_view body() const;
    int parameter(std::size_t index, int otherwise = 0) const;
    /// A parameter for which both 0 and nothing mean 1.
    int count(std::size_t index = 0) const;
};

/// Cuts a stream into tokens, in bounded memory and whatever way the stream is divided into calls.
/// Malformed and overlong sequences are dropped, as are APC, PM and SOS strings; invalid UTF-8 becomes
/// U+FFFD.
class Parser {
public:
    /// The sink may change the token, which lives until it returns.
    using Sink = std::function<void(Token&)>;
    void feed(std::string_view bytes, const Sink& sink);

private:
    enum class State { Ground, Escape, Csi, String, StringEscape };

    /// Each returns false if the byte has to be read again in the new state.
    bool inGround(unsigned char byte, const Sink& sink);
    bool inSequence(unsigned char byte, const Sink& sink);
    bool inString(unsigned char byte, const Sink& sink);

    void flushText(const Sink& sink);
    void control(unsigned char byte, const Sink& sink);
    void finishCsi(const Sink& sink);
    void finishString(std::string_view terminator, const Sink& sink);
    void collect(unsigned char byte, std::size_t limit);

    State m_state = State::Ground;
    Token m_text;
    Token m_sequence;
    std::string m_character;
    bool m_overlong = false;
};

} // namespace paddock::terminal
