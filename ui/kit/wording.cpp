#include "ui/kit/wording.h"

#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "core/base/text/words.h"

#include <QDir>
#include <QLocale>
#include <QObject>

namespace paddock::ui {

std::string bytesOf(const QString& wire)
{
    return text::fromWire(wire.toStdString());
}

QString wireOf(std::string_view bytes)
{
    return QString::fromStdString(text::toWire(bytes));
}

QString shown(const QString& wire)
{
    return shownBytes(bytesOf(wire));
}

QString shown(const std::string& bytes)
{
    return shownBytes(bytes);
}

QString shownBytes(std::string_view bytes)
{
    return QString::fromStdString(text::visible(bytes));
}

QString shownPath(const QString& wire)
{
    return shownPath(bytesOf(wire));
}

QString shownPath(const std::string& path)
{
    const auto home = QDir::homePath().toStdString();
    if (home.size() > 1 && sys::isWithin(path, home))
        return "~" + shownBytes(path.substr(home.size()));
    return shownBytes(path);
}

QString shownCommand(const std::vector<std::string>& arguments)
{
    return QString::fromStdString(text::showCommand(arguments));
}

QString sentence(const Error& error)
{
    return sentence(error.message());
}

QString sentence(const QString& wire)
{
    return sentence(bytesOf(wire));
}

QString sentence(const std::string& bytes)
{
    auto words = shown(bytes);
    // A first word that is a name, such as a path or a host, keeps its spelling.
    const auto first = words.section(' ', 0, 0);
    if (!first.isEmpty() && std::ranges::all_of(first, [](QChar c) { return c.isLetter(); }))
        words[0] = words[0].toUpper();
    return words.endsWith('.') ? words : words + '.';
}

QString plainToolTip(const QString& plain)
{
    constexpr int longest = 1500;
    if (plain.isEmpty())
        return {};
    const auto cut = plain.size() > longest ? plain.left(longest) + u'…' : plain;
    return "<p style='white-space:pre-wrap'>" + cut.toHtmlEscaped() + "</p>";
}

QString counted(qint64 number, const QString& one, const QString& many)
{
    return number == 1 ? one : many.arg(QLocale().toString(number));
}

QString shownSize(qint64 bytes)
{
    return QString::fromStdString(text::showSize(std::max<qint64>(bytes, 0)));
}

QString shownDuration(qint64 ms)
{
    const qint64 minutes = ms / 60000;
    if (ms < 1000)
        return QObject::tr("%1 ms").arg(std::max<qint64>(ms, 0));
    if (minutes < 1)
        return QObject::tr("%1 s").arg(ms / 1000);
    if (minutes < 60)
        return QObject::tr("%1 min").arg(minutes);
    return QObject::tr("%1 h %2 min").arg(minutes / 60).arg(minutes % 60);
}

} // namespace paddock::ui
