#include "ui/shell/remembered.h"

#include "core/sys/files.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace paddock::ui {
namespace {

constexpr int rememberedVersion = 1;

std::string rememberedFile(const sys::Places& places)
{
    return sys::joinPath(places.state, "window.json");
}

} // namespace

Remembered Remembered::load(const sys::Places& places)
{
    const auto content = sys::readFile(rememberedFile(places)).value_or("");
    const auto stored = QJsonDocument::fromJson(QByteArray::fromStdString(content)).object();
    Remembered remembered;
    if (stored["version"] != rememberedVersion)
        return remembered;
    remembered.geometry = QByteArray::fromBase64(stored["geometry"].toString().toLatin1());
    remembered.tab = stored["tab"].toInt();
    if (stored.contains("sandbox"))
        remembered.place = {Place::Kind::Sandbox, stored["sandbox"].toString()};
    else if (stored.contains("project"))
        remembered.place = {Place::Kind::Project, stored["project"].toString()};
    return remembered;
}

Result<> Remembered::save(const sys::Places& places) const
{
    QJsonObject stored{
        {"version", rememberedVersion}, {"geometry", QString::fromLatin1(geometry.toBase64())}, {"tab", tab}};
    if (!place.key.isEmpty())
        stored[place.kind == Place::Kind::Sandbox ? "sandbox" : "project"] = place.key;
    return sys::replaceFile(rememberedFile(places), QJsonDocument(stored).toJson().toStdString(), 0600,
                            sys::Durability::Unsynced);
}

} // namespace paddock::ui
