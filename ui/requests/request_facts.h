#pragma once

#include <QJsonObject>

class QWidget;

namespace paddock::ui {

/// The rows and the block of text that a request's kind has put in it, in full. Null if it has neither.
QWidget* makeRequestFacts(const QJsonObject& request);

} // namespace paddock::ui
