#pragma once

#include "core/files/workspace/survey.h"

namespace paddock::workspace {

/// What a start tells the user about its base.
std::vector<std::string> noticesOf(const Survey& survey);
/// Of those, the ones that name the hidden files.
std::vector<std::string> noticesOf(const std::vector<HiddenFile>& hidden);
/// The one that names files which come in and seem to hold a key.
std::string noticeOfSuspects(const std::vector<std::string>& paths);

} // namespace paddock::workspace
