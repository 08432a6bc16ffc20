#pragma once

#include "core/files/workspace/file_filter.h"
#include "core/files/workspace/survey.h"

namespace paddock::workspace {

/// Takes the files whose content is secret out of a survey, or puts what may be seen of them in their place.
Result<> filterSecretFiles(Survey& survey, FileFilter& fileFilter, const sys::Environment& environment,
                           const std::string& memory, const std::function<bool()>& goOn);

} // namespace paddock::workspace
