#pragma once

#include "core/api/types/secrets.h"

#include <QWidget>

class QPushButton;
class QStackedWidget;
class QTimer;

namespace paddock::ui {

class Api;
class Dialog;
class Launcher;
class Notice;
class Paragraph;
class Placeholder;
class SecretModel;
class Table;

/// Every secret: where it comes from, where it may go and when it was used. No value ever reaches it.
class SecretsPage : public QWidget {
    Q_OBJECT
public:
    SecretsPage(Api& api, Launcher& launcher, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void layOut();
    void refresh();
    void present(const api::SecretList::Reply& listed);
    void showSelected();
    /// The keyring's name for the selected secret, or empty.
    std::string selectedName() const;
    void open(Dialog* dialog);

    Api& m_api;
    SecretModel* m_model;
    Table* m_table;
    Placeholder* m_placeholder;
    QStackedWidget* m_stack;
    Paragraph* m_story;
    Notice* m_problems;
    Notice* m_inMemory;
    QPushButton* m_add;
    QPushButton* m_remove;
    QTimer* m_clock; ///< Policies are files, so nothing announces a change to them.
};

} // namespace paddock::ui
