#pragma once

#include <QWidget>

class QPushButton;

namespace paddock::ui {

class Paragraph;

/// Stands for the requests of one sandbox that have no card yet.
class FloodRow : public QWidget {
    Q_OBJECT
public:
    explicit FloodRow(QString sandbox, QWidget* parent = nullptr);

    /// `overflow` counts those that the daemon denied unseen.
    void setCounts(int folded, int overflow);

signals:
    void moreWanted();
    void denialWanted();

private:
    QString m_sandbox;
    Paragraph* m_text;
    QPushButton* m_more;
};

} // namespace paddock::ui
