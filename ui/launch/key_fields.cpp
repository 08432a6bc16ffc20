#include "ui/launch/key_fields.h"

#include "core/api/types/secrets.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <algorithm>

namespace paddock::ui {

KeyFields::KeyFields(Launcher& launcher, QWidget* parent)
    : Box(theme::Color::Panel, theme::Color::Border, parent), m_launcher(launcher), m_list(new QVBoxLayout)
{
    m_list->setSpacing(theme::space(2));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(2), theme::space(3), theme::space(2));
    layout->setSpacing(theme::space(2));
    layout->addLayout(m_list);
    layout->addWidget(new Paragraph(
        tr("Or leave it empty, to use a login that you make inside. A key goes to your keyring, or without "
           "one stays in memory until Paddock's daemon ends. No sandbox sees it."),
        theme::Font::Small, theme::Color::Muted));
    hide();
}

KeyFields::Row KeyFields::makeRow(const api::AgentProfile& agent)
{
    const Row row{new QWidget, new QComboBox, new QLineEdit};
    const auto name = shown(agent.name);
    row.variable->setAccessibleName(tr("Kind of key for %1").arg(name));
    row.variable->setFont(theme::font(theme::Font::Small));
    row.variable->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const auto& key : agent.keys)
        row.variable->addItem(shown(key.env), wireOf(key.env));
    row.value->setAccessibleName(tr("Key for %1").arg(name));
    row.value->setPlaceholderText(
        agent.keys.size() > 1 ? tr("Paste it") : tr("Paste its %1").arg(row.variable->currentText()));
    row.value->setEchoMode(QLineEdit::Password);

    auto* title = new Label(tr("%1 has no API key").arg(name), theme::Font::Strong);
    title->setElide(Qt::ElideMiddle);
    auto* fields = new QHBoxLayout;
    fields->setSpacing(theme::space(2));
    fields->addWidget(row.value, 2);
    fields->addWidget(row.variable, 3);
    auto* layout = new QVBoxLayout(row.widget);
    layout->setContentsMargins({});
    layout->setSpacing(theme::space(1));
    layout->addWidget(title);
    layout->addLayout(fields);
    row.variable->setVisible(agent.keys.size() > 1);
    m_list->addWidget(row.widget);
    return row;
}

void KeyFields::setAgents(const std::vector<api::AgentProfile>& chosen)
{
    bool any = false;
    for (const auto& agent : chosen)
        if (!agent.keys.empty() && std::ranges::none_of(agent.keys, &api::AgentKey::set) &&
            !m_rows.contains(agent.id))
            m_rows.emplace(agent.id, makeRow(agent));
    for (const auto& [id, row] : m_rows) {
        const bool wanted = std::ranges::count(chosen, id, &api::AgentProfile::id) > 0;
        row.widget->setVisible(wanted);
        any = any || wanted;
    }
    setVisible(any);
}

void KeyFields::store(const std::function<void(const Result<>&)>& done)
{
    const auto next = std::ranges::find_if(m_rows, [](const auto& entry) {
        const Row& row = entry.second;
        return !row.widget->isHidden() && !row.value->text().trimmed().isEmpty();
    });
    if (next == m_rows.end())
        return done({});
    const Row row = next->second;
    m_launcher.call(bytesOf(QDir::homePath()),
                    api::SecretSet{.name = api::agentKeyName(bytesOf(row.variable->currentData().toString())),
                                   .value = row.value->text().trimmed().toStdString(),
                                   .orMemory = true},
                    this, [this, row, done](const Result<api::SecretSet::Reply>& reply) {
                        if (!reply)
                            return done(fail(reply.error()));
                        row.value->clear();
                        row.value->setPlaceholderText(tr("Stored"));
                        store(done);
                    });
}

} // namespace paddock::ui
