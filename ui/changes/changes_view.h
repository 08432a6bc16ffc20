#pragma once

#include <QJsonObject>
#include <QWidget>
#include <memory>

namespace paddock::ui {

class Api;

/// The Changes tab: review what a sandbox changed, and export it.
class ChangesView : public QWidget {
    Q_OBJECT

public:
    explicit ChangesView(Api& api, QWidget* parent = nullptr);
    ~ChangesView() override;

    /// The API's sandbox object, again whenever it changes; an empty one shows nothing.
    void setSandbox(const QJsonObject& sandbox);

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace paddock::ui
