#pragma once

#include "core/api/types/requests.h"

#include <QWidget>

namespace paddock::ui {

class Api;
class Paragraph;

/// One standing decision, with Revoke.
class GrantRow : public QWidget {
    Q_OBJECT
public:
    GrantRow(Api& api, const api::Grant& grant, QWidget* parent = nullptr);

private:
    void showTerms();

    api::Grant m_grant;
    Paragraph* m_terms;
};

} // namespace paddock::ui
