#pragma once

#include "core/files/workspace/file_filter.h"
#include "core/files/workspace/survey.h"

namespace paddock::workspace {

/// Takes out of a survey's repositories what would bring a hidden file in: loose objects that nothing leads
/// to, and a stash or reflogs that hold one. Notes the hidden files that history or a pack holds all the
/// same. It runs the user's git, unless the repository is as `memory` knows it, and never writes to a
/// repository.
Result<> auditRepositories(Survey& survey, FileFilter& fileFilter, const Options& options,
                           const std::string& memory);

} // namespace paddock::workspace
