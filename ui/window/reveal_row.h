#pragma once

#include <QJsonObject>
#include <QWidget>

class QHBoxLayout;

namespace paddock::ui {

class Api;

/// A link for each file that is hidden from a sandbox, which brings that file in.
class RevealRow : public QWidget {
    Q_OBJECT
public:
    explicit RevealRow(Api& api, QWidget* parent = nullptr);

    void setSandbox(const QJsonObject& sandbox);
    bool isEmpty() const { return m_paths.isEmpty(); }

signals:
    /// With an empty sentence if it worked.
    void finished(const QString& problem);

private:
    void reveal(const QString& path);

    Api& m_api;
    QString m_sandbox;
    QStringList m_paths;
    QHBoxLayout* m_layout;
};

} // namespace paddock::ui
