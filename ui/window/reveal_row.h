#pragma once

#include "core/api/types/sandbox.h"

#include <QWidget>

class QHBoxLayout;

namespace paddock::ui {

class Api;

/// A link for each file that is hidden from a sandbox, which brings that file in.
class RevealRow : public QWidget {
    Q_OBJECT
public:
    explicit RevealRow(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);
    bool isEmpty() const { return m_paths.empty(); }

signals:
    /// With an empty sentence if it worked.
    void finished(const QString& problem);

private:
    void reveal(const std::string& path);

    Api& m_api;
    std::string m_sandbox;
    std::vector<std::string> m_paths;
    QHBoxLayout* m_layout;
};

} // namespace paddock::ui
