#pragma once

#include "ui/client/api.h"

#include <QDialog>

class QStandardItemModel;

namespace paddock::ui {

class Label;
class Launcher;
class Notice;
class Table;

/// Lists a project's blueprints and all that is cached; builds and prunes. It is not modal, and deletes
/// itself when closed.
class BlueprintsDialog : public QDialog {
    Q_OBJECT
public:
    BlueprintsDialog(Api& api, Launcher& launcher, QString project, QWidget* parent);

private:
    void layOut();
    void loadBlueprints();
    void loadCache();
    QString chosen() const;
    void build(const QString& name, bool rebuild);
    void edit();
    void showLog();
    void prune(bool all);

    Api& m_api;
    Launcher& m_launcher;
    QString m_project;
    QStandardItemModel* m_blueprints;
    QStandardItemModel* m_cached;
    Table* m_blueprintTable;
    Table* m_cacheTable;
    Label* m_total;
    Notice* m_notice;
};

} // namespace paddock::ui
