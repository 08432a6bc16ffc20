#include "ui/activity/limits_dialog.h"

#include "core/api/types/limits_set.h"
#include "ui/client/api.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QGridLayout>
#include <QLineEdit>
#include <algorithm>
#include <cmath>

namespace paddock::ui {
namespace {

/// As the policy file would have it: "4G", "1.5G", "512M".
QString typedSize(qint64 size)
{
    const auto bytes = static_cast<double>(size);
    constexpr double mega = 1 << 20;
    constexpr double giga = 1 << 30;
    return bytes >= giga ? QString::number(std::round(bytes / giga * 100) / 100) + 'G'
                         : QString::number(std::round(bytes / mega)) + 'M';
}

QString typedTime(std::optional<std::int64_t> ms)
{
    if (!ms)
        return "none";
    QString typed;
    qint64 left = *ms;
    for (const auto& [unit, size] : {std::pair{"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}}) {
        if (left >= size)
            typed += QString::number(left / size) + unit;
        left %= size;
    }
    return typed;
}

} // namespace

LimitsDialog::LimitsDialog(Api& api, const api::Sandbox& sandbox, api::LimitKind focused, QWidget* parent)
    : Dialog(tr("Limits of %1").arg(shown(sandbox.name)), tr("Apply"), parent), m_api(api),
      m_sandbox(sandbox.name)
{
    using api::LimitChanges;
    using api::LimitKind;
    const api::Limits& limits = sandbox.limits;
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(theme::space(4));
    grid->setVerticalSpacing(theme::space(2));
    grid->setColumnStretch(2, 1);
    body().addLayout(grid);
    const auto add = [&](std::optional<LimitKind> limit, std::optional<std::string> LimitChanges::* change,
                         const QString& title, const QString& value, QString hint) {
        auto* edit = new QLineEdit(value);
        edit->setAccessibleName(title);
        edit->setFixedWidth(7 * fontMetrics().height());
        if (limit && std::ranges::count(limits.approximate, *limit) > 0)
            hint = tr("%1 · approximate").arg(hint);
        const int row = static_cast<int>(m_fields.size());
        grid->addWidget(new Label(title), row, 0);
        grid->addWidget(edit, row, 1);
        grid->addWidget(new Paragraph(hint, theme::Font::Small, theme::Color::Muted), row, 2);
        m_fields << Field{change, value, edit};
        if (limit == focused) {
            edit->setFocus();
            edit->selectAll();
        }
    };
    add(LimitKind::Cpus, &LimitChanges::cpus, tr("CPU"), QString::number(limits.cpus),
        tr("Cores, such as 2 or 0.5"));
    add(LimitKind::Memory, &LimitChanges::memory, tr("Memory"), typedSize(limits.memory),
        tr("Such as 512M or 4G"));
    add(LimitKind::Disk, &LimitChanges::disk, tr("Disk"), typedSize(limits.disk),
        tr("What it may write, such as 20G"));
    add(LimitKind::Processes, &LimitChanges::processes, tr("Processes"), QString::number(limits.processes),
        tr("At one time, threads included"));
    add(LimitKind::Time, &LimitChanges::time, tr("Time"), typedTime(limits.timeMs),
        tr("For one run, such as 90m, 8h or none"));
    add(std::nullopt, &LimitChanges::tokens, tr("Tokens"),
        limits.tokens ? QString::number(*limits.tokens) : "none",
        tr("In all its runs, such as 2000000 or none"));
    body().addWidget(new Paragraph(tr("They apply at once, and whenever this sandbox starts again."),
                                   theme::Font::Body, theme::Color::Muted));
    connect(this, &Dialog::submitted, this, &LimitsDialog::apply);
}

void LimitsDialog::apply()
{
    api::LimitsSet request{.sandbox = m_sandbox};
    bool changed = false;
    for (const auto& field : std::as_const(m_fields)) {
        if (const auto typed = field.edit->text().trimmed(); typed != field.before) {
            request.limits.*field.change = typed.toStdString();
            changed = true;
        }
    }
    if (!changed)
        return accept();
    showBusy({});
    m_api.call(request, this, [this](const Result<api::Sandbox>& reply) {
        if (reply)
            return accept();
        // The daemon names a limit as the command line does.
        const auto& message = reply.error().message();
        showError({reply.error().code(),
                   message.starts_with("--") ? "the limit on " + message.substr(2) : message});
    });
}

} // namespace paddock::ui
