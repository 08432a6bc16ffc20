#include "ui/pages/settings_page.h"

#include "ui/kit/label.h"
#include "ui/kit/scheme.h"
#include "ui/policy/policy_editor.h"

#include <QBoxLayout>
#include <QComboBox>

namespace paddock::ui {

SettingsPage::SettingsPage(Api& api, QWidget* parent) : QWidget(parent), m_api(api)
{
    auto* scheme = new QComboBox;
    scheme->setAccessibleName(tr("Theme"));
    scheme->addItems({tr("As the desktop"), tr("Light"), tr("Dark")});
    const auto showScheme = [scheme] { scheme->setCurrentIndex(static_cast<int>(theme::scheme())); };
    showScheme();
    theme::onChange(scheme, showScheme);
    connect(scheme, &QComboBox::activated, this,
            [](int row) { theme::setScheme(static_cast<theme::Scheme>(row)); });

    auto* header = new QHBoxLayout;
    header->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), 0);
    header->setSpacing(theme::space(2));
    header->addWidget(new Label(tr("Settings"), theme::Font::Title), 1);
    header->addWidget(new Label(tr("Theme")));
    header->addWidget(scheme);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(header);
    setFocusProxy(scheme);
}

void SettingsPage::showEvent(QShowEvent*)
{
    if (m_editor)
        return;
    m_editor = new PolicyEditor(m_api, {});
    static_cast<QVBoxLayout*>(layout())->addWidget(m_editor, 1);
    m_editor->open(api::PolicyLayer::Global);
}

} // namespace paddock::ui
