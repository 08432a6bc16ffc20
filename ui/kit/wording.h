#pragma once

#include "core/base/sys/result.h"

#include <QString>
#include <vector>

/// Turning values of the API into text for the user. Whatever returns a QString returns plain text.
namespace paddock::ui {

/// Any bytes as a QString, for where Qt wants a key, and the reverse. The functions below take either form.
std::string bytesOf(const QString& wire);
QString wireOf(std::string_view bytes);

/// Untrusted text as one line with hidden characters spelled out.
QString shown(const QString& wire);
QString shown(const std::string& bytes);
QString shownBytes(std::string_view bytes);
/// A path of the host, with "~" for the home.
QString shownPath(const QString& wire);
QString shownPath(const std::string& path);
/// An array of arguments, as a shell would need them typed.
QString shownCommand(const std::vector<std::string>& arguments);
/// An error's message, safe to show, with a capital and a full stop.
QString sentence(const Error& error);
QString sentence(const QString& wire);
QString sentence(const std::string& bytes);
/// A tooltip that shows `plain` as it is, cut if it is very long. Qt would guess at HTML otherwise.
QString plainToolTip(const QString& plain);

/// `one` for 1, else `many` with the number for %1: counted(n, tr("1 file"), tr("%1 files")).
QString counted(qint64 number, const QString& one, const QString& many);
/// "612 MB".
QString shownSize(qint64 bytes);
/// "18 ms", "41 s", "12 min", "3 h 5 min".
QString shownDuration(qint64 ms);

} // namespace paddock::ui
