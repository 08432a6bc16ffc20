#include "ui/policy/env_dialog.h"

#include "core/base/sys/files.h"
#include "ui/client/api.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/scroll_column.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <algorithm>

namespace paddock::ui {

EnvDialog::EnvDialog(Api& api, const api::Sandbox& sandbox, QWidget* parent)
    : Dialog(tr("Pass variables"), tr("Save"), parent), m_api(api), m_sandbox(sandbox.name),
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
    api.call(api::PolicyEnvFiles{m_sandbox}, this,
             [this](const auto& reply) { reply ? list(*reply) : showError(reply.error()); });
}

bool EnvDialog::appliesTo(const api::Sandbox& sandbox)
{
    return std::ranges::any_of(sandbox.hidden, [](const api::HiddenFile& hidden) {
        const auto name = sys::baseName(hidden.path);
        return name.starts_with(".env") || name.ends_with(".env");
    });
}

void EnvDialog::list(const api::PolicyEnvFiles::Reply& files)
{
    auto& rows = m_column->rows();
    for (const auto& listed : files) {
        File file{.path = listed.file, .names = listed.names};
        rows.addWidget(new Paragraph(shown(file.path), theme::Font::Mono, theme::Color::Muted));
        if (file.names.empty())
            rows.addWidget(new Label(tr("It sets no variables.")));
        for (const auto& name : listed.names) {
            auto* box = new QCheckBox(shown(name).replace('&', "&&"));
            box->setFont(theme::font(theme::Font::Mono));
            box->setChecked(std::ranges::count(listed.passed, name) > 0);
            connect(box, &QCheckBox::toggled, this,
                    [this, at = m_files.size()] { m_files[at].edited = true; });
            rows.addWidget(box);
            file.boxes << box;
        }
        m_files << file;
    }
    if (files.empty())
        rows.addWidget(new Label(tr("The project no longer has a hidden .env file.")));
}

void EnvDialog::saveNext()
{
    const auto file = std::ranges::find(m_files, true, &File::edited);
    if (file == m_files.end())
        return accept();
    api::PolicyPassEnv params{.sandbox = m_sandbox, .file = file->path};
    for (qsizetype at = 0; at < file->boxes.size(); ++at)
        if (file->boxes[at]->isChecked())
            params.names.push_back(file->names.at(static_cast<std::size_t>(at)));
    showBusy({});
    m_api.call(params, this, [this, at = file - m_files.begin()](const auto& reply) {
        if (!reply)
            return showError(reply.error());
        m_files[at].edited = false;
        saveNext();
    });
}

} // namespace paddock::ui
