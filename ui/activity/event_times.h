#pragma once

#include "ui/client/api.h"

#include <functional>
#include <string>

namespace paddock::ui {

/// Finds the `seq` of a sandbox's last event before `time`, or 0, by halving its record. `done` runs once,
/// unless `context` is destroyed first.
void findEventBefore(Api& api, const std::string& sandbox, api::Time time, QObject* context,
                     const std::function<void(const Result<qint64>&)>& done);

} // namespace paddock::ui
