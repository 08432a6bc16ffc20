#pragma once

#include "ui/client/api.h"

#include <QCoreApplication>

namespace paddock::ui {

class Launcher;

/// The questions of the Snapshots tab. Each opens a dialog that makes its call and stays open on a failure.
/// `point` is as the API has it, and `title` as the user knows it.
class SnapshotDialogs {
    Q_DECLARE_TR_FUNCTIONS(SnapshotDialogs)
public:
    using Done = std::function<void(const QJsonValue& result)>;

    SnapshotDialogs(Api& api, Launcher& launcher, QWidget& owner)
        : m_api(api), m_launcher(launcher), m_owner(owner)
    {}

    void take(const QJsonObject& sandbox, const Done& done) const;
    void restore(const QJsonObject& sandbox, const QString& point, const QString& title,
                 const Done& done) const;
    void fork(const QJsonObject& sandbox, const QString& point, const QString& title, const Done& done) const;
    void remove(const QJsonObject& sandbox, const QString& tag) const;

private:
    Api& m_api;
    Launcher& m_launcher;
    QWidget& m_owner;
};

} // namespace paddock::ui
