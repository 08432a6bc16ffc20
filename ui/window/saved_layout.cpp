#include "ui/window/saved_layout.h"

#include "core/base/sys/files.h"
#include "ui/kit/scheme.h"
#include "ui/kit/splitters.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QTimer>
#include <array>

namespace paddock::ui {
namespace {

constexpr int rememberedVersion = 1;

constexpr std::array pageNames{
    std::pair{Place::Kind::Overview, "overview"}, std::pair{Place::Kind::Protection, "protection"},
    std::pair{Place::Kind::Secrets, "secrets"}, std::pair{Place::Kind::Automation, "automation"},
    std::pair{Place::Kind::Settings, "settings"}};

} // namespace

Memory::Memory(const sys::Places& places, QObject* parent, Look look)
    : QObject(parent), m_file(sys::joinPath(places.state, "window.json")), m_look(std::move(look))
{
    m_writer.setMaxThreadCount(1);
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &Memory::keep);
    clock->start(std::chrono::seconds(3));
}

SavedLayout Memory::recall()
{
    const auto content = sys::readFile(m_file).value_or("");
    const auto stored = QJsonDocument::fromJson(QByteArray::fromStdString(content)).object();
    SavedLayout remembered;
    if (stored["version"] != rememberedVersion)
        return remembered;
    if (stored["scheme"].isString())
        theme::setScheme(stored["scheme"] == "dark" ? theme::Scheme::Dark : theme::Scheme::Light);
    splitterPositions() = stored["splitters"].toObject();
    prefersOnePage() = stored["one_page"].toBool();
    remembered.geometry = QByteArray::fromBase64(stored["geometry"].toString().toLatin1());
    // "tab" counted seven: Terminal, Activity, Changes, Snapshots, History, Policy and Home.
    remembered.tab = stored["view"].toInt(QList{0, 3, 2, 1, 3, 4, 2}.value(stored["tab"].toInt()));
    remembered.terminalBeside = stored["terminal_beside"].toBool();
    if (stored.contains("sandbox"))
        remembered.place = {Place::Kind::Sandbox, stored["sandbox"].toString()};
    else if (stored.contains("project"))
        remembered.place = {Place::Kind::Project, stored["project"].toString()};
    for (const auto& [kind, name] : pageNames)
        if (stored["page"] == name)
            remembered.place = {kind};
    return remembered;
}

void Memory::keep()
{
    const auto now = m_look();
    if (!now)
        return;
    QJsonObject stored{{"version", rememberedVersion},
                       {"geometry", QString::fromLatin1(now->geometry.toBase64())},
                       {"view", now->tab},
                       {"terminal_beside", now->terminalBeside},
                       {"one_page", prefersOnePage()},
                       {"splitters", splitterPositions()}};
    if (now->place.kind == Place::Kind::Sandbox || now->place.kind == Place::Kind::Project)
        stored[now->place.kind == Place::Kind::Sandbox ? "sandbox" : "project"] = now->place.key;
    for (const auto& [kind, name] : pageNames)
        if (now->place.kind == kind)
            stored["page"] = name;
    if (theme::scheme() != theme::Scheme::Desktop)
        stored["scheme"] = theme::scheme() == theme::Scheme::Dark ? "dark" : "light";
    // Failing to remember the layout is no reason to trouble the user.
    if (std::exchange(m_stored, stored) != stored)
        m_writer.start([file = m_file, content = QJsonDocument(stored).toJson().toStdString()] {
            ignore(sys::replaceFile(file, content, 0600, sys::Durability::Unsynced));
        });
}

} // namespace paddock::ui
