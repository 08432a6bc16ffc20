#pragma once

#include "core/api/types/sandbox.h"

#include <QPushButton>

namespace paddock::ui {

class Api;

/// Names where a sandbox's changes are meant to go. Its menu chooses between the checkout and the branch.
class DestinationLink : public QPushButton {
    Q_OBJECT
public:
    explicit DestinationLink(Api& api, QWidget* parent = nullptr);

    void setSandbox(const api::Sandbox& sandbox);

signals:
    void failed(const QString& reason);

private:
    void openMenu();
    void showChoices(const std::string& destination, const std::string& branch);

    Api& m_api;
    std::string m_sandbox;
};

} // namespace paddock::ui
