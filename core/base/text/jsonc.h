#pragma once

#include <string>

namespace paddock::text {

/// Turns JSON with comments and trailing commas, as editors write it, into plain JSON by putting spaces in
/// their place. Every other byte stays where it is, so that a parser's error has the right line. What is not
/// valid, such as a comment that never ends, is left for the parser to refuse.
std::string asStrictJson(std::string text);

} // namespace paddock::text
