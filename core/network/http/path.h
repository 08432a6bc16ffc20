#pragma once

#include "core/base/sys/result.h"

#include <vector>

namespace paddock::http {

/// Leaves a % alone unless two hexadecimal digits follow.
std::string percentDecode(std::string_view text);
/// Escapes all but letters, digits and "-._~".
std::string percentEncode(std::string_view bytes);

/// A request's path in its one normal form, which is both matched and sent.
class Path {
public:
    /// Servers differ on whether %2F and %5C separate segments, and on whether ";" ends one.
    enum class Reading { Strict, Loose };

    /// Resolves "." and "..", merges slashes, and decodes needless escapes. A path that could still climb,
    /// as with "..%2F", is Code::Invalid, like one that is malformed.
    static Result<Path> parse(std::string_view written);

    const std::string& text() const { return m_text; }
    /// `pattern` is as in policy::HttpRule. A final slash makes no difference.
    bool matches(std::string_view pattern, Reading reading) const;

private:
    std::string m_text;
    std::vector<std::string> m_strict;
    std::vector<std::string> m_loose;
};

} // namespace paddock::http
