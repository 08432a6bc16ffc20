#pragma once

#include <QJsonObject>
#include <QWidget>

namespace paddock::ui {

class Api;
class Paragraph;

/// One standing decision, with Revoke.
class GrantRow : public QWidget {
    Q_OBJECT
public:
    GrantRow(Api& api, const QJsonObject& grant, QWidget* parent = nullptr);

private:
    void showTerms();

    QJsonObject m_grant;
    Paragraph* m_terms;
};

} // namespace paddock::ui
