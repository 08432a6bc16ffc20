#pragma once

#include <QWidget>

class QHBoxLayout;
class QPushButton;
class QVBoxLayout;

namespace paddock::ui {

class Notice;
class Paragraph;

/// A page that invites the user to begin: a title, some words and a row of buttons, in the middle.
class StartPage : public QWidget {
    Q_OBJECT
public:
    explicit StartPage(QWidget* parent = nullptr);

protected:
    QPushButton* addButton(const QString& text);
    /// For a minor action, beneath the buttons.
    QPushButton* addLink(const QString& text);

    QVBoxLayout* m_rows; ///< Above the buttons.
    Paragraph* m_title;
    Paragraph* m_text;
    Paragraph* m_footnote;
    Notice* m_notice;

private:
    QHBoxLayout* m_buttons;
    QHBoxLayout* m_links;
};

} // namespace paddock::ui
