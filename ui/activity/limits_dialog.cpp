#include "ui/activity/limits_dialog.h"

#include "ui/client/api.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"

#include <QGridLayout>
#include <QLineEdit>

namespace paddock::ui {
namespace {

/// As the policy file would have it: "4G", "1.5G", "512M".
QString typedSize(double bytes)
{
    constexpr double mega = 1 << 20;
    constexpr double giga = 1 << 30;
    return bytes >= giga ? QString::number(std::round(bytes / giga * 100) / 100) + 'G'
                         : QString::number(std::round(bytes / mega)) + 'M';
}

QString typedTime(const QJsonValue& ms)
{
    if (!ms.isDouble())
        return "none";
    QString typed;
    qint64 left = ms.toInteger();
    for (const auto& [unit, size] : {std::pair{"h", 3600000}, {"m", 60000}, {"s", 1000}, {"ms", 1}}) {
        if (left >= size)
            typed += QString::number(left / size) + unit;
        left %= size;
    }
    return typed;
}

} // namespace

LimitsDialog::LimitsDialog(Api& api, const QJsonObject& sandbox, const QString& focused, QWidget* parent)
    : Dialog(tr("Limits of %1").arg(shown(sandbox["name"])), tr("Apply"), parent), m_api(api),
      m_sandbox(sandbox["name"])
{
    const auto limits = sandbox["limits"];
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(theme::space(4));
    grid->setVerticalSpacing(theme::space(2));
    grid->setColumnStretch(2, 1);
    body().addLayout(grid);
    const auto add = [&](const QString& limit, const QString& title, const QString& value, QString hint) {
        auto* edit = new QLineEdit(value);
        edit->setAccessibleName(title);
        edit->setFixedWidth(7 * fontMetrics().height());
        if (limits["approximate"].toArray().contains(limit))
            hint = tr("%1 · approximate").arg(hint);
        const int row = static_cast<int>(m_fields.size());
        grid->addWidget(new Label(title), row, 0);
        grid->addWidget(edit, row, 1);
        grid->addWidget(new Paragraph(hint, theme::Font::Small, theme::Color::Muted), row, 2);
        m_fields << Field{limit, value, edit};
        if (limit == focused) {
            edit->setFocus();
            edit->selectAll();
        }
    };
    add("cpus", tr("CPU"), QString::number(limits["cpus"].toDouble()), tr("Cores, such as 2 or 0.5"));
    add("memory", tr("Memory"), typedSize(limits["memory"].toDouble()), tr("Such as 512M or 4G"));
    add("disk", tr("Disk"), typedSize(limits["disk"].toDouble()), tr("What it may write, such as 20G"));
    add("processes", tr("Processes"), QString::number(limits["processes"].toInteger()),
        tr("At one time, threads included"));
    add("time", tr("Time"), typedTime(limits["time_ms"]), tr("For one run, such as 90m, 8h or none"));
    body().addWidget(new Paragraph(tr("They apply at once, and whenever this sandbox starts again."),
                                   theme::Font::Body, theme::Color::Muted));
    connect(this, &Dialog::submitted, this, &LimitsDialog::apply);
}

void LimitsDialog::apply()
{
    QJsonObject changed;
    for (const auto& field : std::as_const(m_fields))
        if (const auto typed = field.edit->text().trimmed(); typed != field.before)
            changed[field.limit] = typed;
    if (changed.isEmpty())
        return accept();
    showBusy({});
    m_api.call("limits.set", {{"sandbox", m_sandbox}, {"limits", changed}}, this,
               [this](const Api::Reply& reply) {
                   if (reply)
                       return accept();
                   // The daemon names a limit as the command line does.
                   const auto& message = reply.error().message();
                   showError({reply.error().code(),
                              message.starts_with("--") ? "the limit on " + message.substr(2) : message});
               });
}

} // namespace paddock::ui
