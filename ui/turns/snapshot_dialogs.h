#pragma once

#include "core/api/types/snapshots.h"
#include "ui/client/api.h"

#include <QCoreApplication>

namespace paddock::ui {

class Launcher;

/// The questions about snapshots. Each opens a dialog that makes its call and stays open on a failure.
/// `point` is as the API has it, and `title` as the user knows it.
class SnapshotDialogs {
    Q_DECLARE_TR_FUNCTIONS(SnapshotDialogs)
public:
    template <typename Reply>
    using Done = std::function<void(const Reply&)>;

    SnapshotDialogs(Api& api, Launcher& launcher, QWidget& owner)
        : m_api(api), m_launcher(launcher), m_owner(owner)
    {}

    void take(const api::Sandbox& sandbox) const;
    void restore(const api::Sandbox& sandbox, const QString& point, const QString& title,
                 const Done<api::SnapshotRestore::Reply>& done) const;
    void fork(const api::Sandbox& sandbox, const QString& point, const QString& title,
              const Done<api::Sandbox>& done) const;
    void remove(const api::Sandbox& sandbox, const QString& tag) const;

private:
    Api& m_api;
    Launcher& m_launcher;
    QWidget& m_owner;
};

} // namespace paddock::ui
