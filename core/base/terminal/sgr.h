#pragma once

#include "core/base/terminal/cell.h"
#include "core/base/terminal/parser.h"

/// Styles to and from "select graphic rendition" sequences. libvterm has a pen of its own, but it knows
/// neither faint nor hidden text.
namespace paddock::terminal {

void applySgr(Style& style, const std::vector<Token::Parameter>& parameters);
/// The parameters that select a style from any other, such as "0;1;31". The link is no part of them.
std::string sgrParameters(const Style& style);

} // namespace paddock::terminal
