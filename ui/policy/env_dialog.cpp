#include "ui/policy/env_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QCheckBox>

namespace paddock::ui {

EnvDialog::EnvDialog(Api& api, const QJsonObject& sandbox, QWidget* parent)
    : Dialog(tr("Pass variables"), tr("Save"), parent), m_api(api), m_sandbox(sandbox["name"]),
      m_column(new ScrollColumn)
{
    body().addWidget(
        new Paragraph(tr("These files stay hidden. A sandbox can read the value of each variable that you "
                         "tick, and send it to any host that it may reach.")));
    body().addWidget(m_column);
    body().addWidget(
        new Paragraph(tr("Your choice is private, and applies to this project's commands from their next "
                         "start. What runs now does not change."),
                      theme::Font::Body, theme::Color::Muted));
    connect(this, &Dialog::submitted, this, &EnvDialog::saveNext);
    api.call("policy.env_files", {{"sandbox", m_sandbox}}, this,
             [this](const Api::Reply& reply) { reply ? list(reply->toArray()) : showError(reply.error()); });
}

bool EnvDialog::appliesTo(const QJsonObject& sandbox)
{
    for (const auto hidden : sandbox["hidden"].toArray())
        if (const auto name = hidden[u"path"].toString().section('/', -1);
            name.startsWith(".env") || name.endsWith(".env"))
            return true;
    return false;
}

void EnvDialog::list(const QJsonArray& files)
{
    auto& rows = m_column->rows();
    for (const auto listed : files) {
        File file{.path = listed[u"file"], .names = listed[u"names"].toArray()};
        rows.addWidget(new Paragraph(shown(file.path), theme::Font::Mono, theme::Color::Muted));
        if (file.names.isEmpty())
            rows.addWidget(new Label(tr("It sets no variables.")));
        for (const auto name : std::as_const(file.names)) {
            auto* box = new QCheckBox(shown(name).replace('&', "&&"));
            box->setFont(theme::font(theme::Font::Mono));
            box->setChecked(listed[u"passed"].toArray().contains(name));
            connect(box, &QCheckBox::toggled, this,
                    [this, at = m_files.size()] { m_files[at].edited = true; });
            rows.addWidget(box);
            file.boxes << box;
        }
        m_files << file;
    }
    if (files.isEmpty())
        rows.addWidget(new Label(tr("The project no longer has a hidden .env file.")));
}

void EnvDialog::saveNext()
{
    const auto file = std::ranges::find(m_files, true, &File::edited);
    if (file == m_files.end())
        return accept();
    QJsonArray names;
    for (qsizetype at = 0; at < file->boxes.size(); ++at)
        if (file->boxes[at]->isChecked())
            names << file->names.at(at);
    showBusy({});
    m_api.call("policy.pass_env", {{"sandbox", m_sandbox}, {"file", file->path}, {"names", names}}, this,
               [this, at = file - m_files.begin()](const Api::Reply& reply) {
                   if (!reply)
                       return showError(reply.error());
                   m_files[at].edited = false;
                   saveNext();
               });
}

} // namespace paddock::ui
