#pragma once

#include "core/api/types/home.h"

#include <QDialog>
#include <memory>

class QPlainTextEdit;
class QPushButton;

namespace paddock::ui {

class Api;
class KeyedRows;
class Notice;
class Table;

/// What a sandbox has put into its home, to be read and then kept for the project.
class HomeDialog : public QDialog {
    Q_OBJECT
public:
    /// It deletes itself when closed.
    HomeDialog(Api& api, const std::string& sandbox, QWidget* parent);

private:
    void layOut();
    void reload();
    void present(const api::HomeListing& listing);
    void showContent();
    void offerActions();
    /// Keeps these rows as they were listed, or fails if one has changed since.
    void keep(const QList<int>& rows);

    Api& m_api;
    std::string m_sandbox;
    std::vector<api::HomeItem> m_items;
    std::unique_ptr<QObject> m_loading;
    std::unique_ptr<QObject> m_opening;
    bool m_keeping = false;

    KeyedRows* m_rows;
    Table* m_table;
    QPlainTextEdit* m_content;
    Notice* m_notice;
    QPushButton* m_refresh;
    QPushButton* m_keepAll;
    QPushButton* m_keep;
};

} // namespace paddock::ui
