#pragma once

#include "core/api/types/requests.h"

class QWidget;

namespace paddock::ui {

/// The rows and the block of text that a request's kind has put in it, in full. Null if it has neither.
QWidget* makeRequestFacts(const api::Request& request);

} // namespace paddock::ui
