#include "ui/requests/request_card.h"

#include "core/text/words.h"
#include "ui/common/api.h"
#include "ui/common/notice.h"
#include "ui/common/paragraph.h"
#include "ui/common/wording.h"
#include "ui/requests/guarded_button.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QMenu>
#include <QPainter>
#include <QTimer>

namespace paddock::ui {
namespace {

using theme::Color;
using theme::Font;

/// Keeps the sandbox's own words from pushing the buttons out of sight.
QString clipped(const QString& text, qsizetype longest)
{
    return text.size() > longest ? text.left(longest) + u'…' : text;
}

/// Small muted text that can be clicked, with an arrow if it folds something.
class QuietButton : public QPushButton {
public:
    explicit QuietButton(const QString& text = {}) : QPushButton(text)
    {
        setFocusPolicy(Qt::TabFocus);
        setCursor(Qt::PointingHandCursor);
    }

    QSize sizeHint() const override
    {
        return {fontMetrics().horizontalAdvance(text()) + symbolWidth(), symbolWidth() + 2};
    }
    QSize minimumSizeHint() const override { return {symbolWidth(), sizeHint().height()}; }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        const auto ink = underMouse() || hasFocus() ? Color::Text : Color::Muted;
        const int lead = isCheckable() ? symbolWidth() - 2 : 0;
        if (isCheckable())
            drawSymbol(painter, {0, 0, lead / 2 + 1, height()}, isChecked() ? Symbol::Down : Symbol::Right,
                       theme::color(ink));
        drawText(painter, rect().adjusted(lead, 0, 0, 0), text(), Font::Body, ink);
        if (hasFocus())
            painter.fillRect(0, height() - 1, width(), 1, theme::color(Color::Accent));
    }
};

} // namespace

RequestCard::RequestCard(Api& api, QWidget* parent)
    : Box(Color::Surface, Color::WaitingBorder, parent), m_api(api), m_sandbox(new QuietButton),
      m_countdown(new Label({}, Font::Small, Color::Muted)), m_private(new Badge), m_sentence(new Paragraph),
      m_risk(new Paragraph({}, Font::Body, Color::Muted)),
      m_reason(new Paragraph({}, Font::Body, Color::Muted)),
      m_details(new Paragraph({}, Font::Small, Color::Muted)),
      m_rule(new Paragraph({}, Font::Small, Color::Muted)), m_error(new Notice),
      m_deny(new GuardedButton(tr("Deny"))), m_allow(new GuardedButton(tr("Allow")))
{
    auto* top = new QHBoxLayout;
    top->addWidget(m_sandbox);
    top->addStretch();
    top->addWidget(m_countdown);
    auto* unfold = new QuietButton(tr("Details"));
    unfold->setCheckable(true);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(makeScopeButton());
    buttons->addStretch();
    buttons->addWidget(m_deny);
    buttons->addWidget(m_allow);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(3), theme::space(3), theme::space(3));
    layout->addLayout(top);
    for (auto* part : std::initializer_list<QWidget*>{m_private, m_sentence, m_risk, m_reason})
        layout->addWidget(part);
    layout->addWidget(unfold, 0, Qt::AlignLeft);
    layout->addWidget(m_details);
    layout->addWidget(m_error);
    layout->addLayout(buttons);
    layout->addWidget(m_rule);
    m_details->hide();
    m_rule->hide();
    m_private->set(tr("private address"), Color::Bad, Color::BadFill, Symbol::Warning);

    connect(unfold, &QPushButton::toggled, m_details, &QWidget::setVisible);
    connect(m_sandbox, &QPushButton::clicked, this,
            [this] { emit sandboxWanted(m_request.value("sandbox").toString()); });
    connect(m_deny, &QPushButton::clicked, this, [this] { answer("request.deny"); });
    connect(m_allow, &QPushButton::clicked, this, [this] { answer("request.approve"); });
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &RequestCard::showCountdown);
    clock->start(std::chrono::seconds(1));
}

QPushButton* RequestCard::makeScopeButton()
{
    struct Scope {
        QString id;
        QString brief;
        QString choice;
        QString effect;
    };
    const QList<Scope> scopes{
        {"once", tr("Once"), tr("Once"), {}},
        {"run", tr("This run"), tr("For this run"), tr("Your answer holds until this sandbox stops.")},
        {"1h", tr("1 hour"), tr("For 1 hour"), tr("Your answer holds for an hour in this sandbox.")},
        {"project", tr("Always"), tr("Always in this project"),
         tr("Your answer holds for every sandbox of this project, until you revoke it.")}};

    auto* button = new QPushButton;
    auto* menu = new QMenu(button);
    auto* group = new QActionGroup(menu);
    button->setFocusPolicy(Qt::TabFocus);
    button->setMenu(menu);
    for (const auto& scope : scopes) {
        auto* action = group->addAction(menu->addAction(scope.choice));
        action->setCheckable(true);
        connect(action, &QAction::toggled, this, [this, button, scope](bool chosen) {
            if (!chosen)
                return;
            m_scope = scope.id;
            button->setText(scope.brief);
            button->setAccessibleName(tr("Scope: %1").arg(scope.choice));
            m_rule->setText(scope.effect);
            m_rule->setVisible(!scope.effect.isEmpty());
        });
    }
    group->actions().constFirst()->setChecked(true);
    return button;
}

void RequestCard::setRequest(const QJsonObject& request, const QString& agent)
{
    m_request = request;
    const auto target = shown(request["target"]);
    const bool isPrivate = request["private"].toBool();
    const bool waits = request["waiting"].toInt() > 0;

    setAccessibleName(tr("Request for %1").arg(target));
    m_sandbox->setText(shown(request["sandbox"]));
    m_sandbox->setAccessibleName(tr("Show the sandbox %1").arg(m_sandbox->text()));
    m_allow->setAccessibleName(tr("Allow %1").arg(target));
    m_deny->setAccessibleName(tr("Deny %1").arg(target));
    m_private->setVisible(isPrivate);
    if (isPrivate) {
        setColors(Color::Surface, Color::Bad);
        theme::makeDestructive(m_allow);
    } else {
        setColors(Color::Surface, waits ? Color::WaitingBorder : Color::Border);
        waits ? theme::makePrimary(m_allow) : theme::makePlain(m_allow);
    }
    describe(agent);
    showCountdown();
}

void RequestCard::describe(const QString& agent)
{
    const auto& request = std::as_const(m_request);
    const auto program = clipped(shown(request["process"]), 60);
    const bool waits = request["waiting"].toInt() > 0;
    const bool direct = program.isEmpty() || program == agent;
    const auto wants =
        direct ? tr("%1 wants to connect to %3") : tr("%1, through %2, wants to connect to %3");
    const auto wanted =
        direct ? tr("%1 wanted to connect to %3") : tr("%1, through %2, wanted to connect to %3");
    m_sentence->compose(waits ? wants : wanted, {{clipped(agent, 60), Font::Strong},
                                                 {program, Font::Mono},
                                                 {shown(request["target"]), Font::Strong}});

    QStringList risks;
    if (request["private"].toBool())
        risks << tr("That is %1, on this computer or your own network, where services often trust whoever "
                    "connects.")
                     .arg(shown(request["address"]));
    else if (waits)
        risks << tr("It could send this host anything in the sandbox.");
    if (!waits)
        risks << tr("It did not get through. Allow lets its next try go on.");
    m_risk->setText(risks.join(' '));

    const auto reason = shown(request["reason"]);
    m_reason->setText(tr("It says: “%1”").arg(clipped(reason, 300)));
    m_reason->setVisible(!reason.isEmpty());

    QStringList ancestry;
    for (const auto command : request["ancestry"].toArray())
        ancestry << clipped(command.isArray() ? shownCommand(command) : shown(command), 300);
    auto details = ancestry.isEmpty() ? tr("The program had already ended.")
                                      : tr("The program, then what started it:") + "\n%1";
    if (request["waiting"].toInt() > 1)
        details += '\n' + tr("%2 connections are waiting.");
    m_details->compose(details, {{ancestry.join("\n↑ "), Font::Mono},
                                 {QString::number(request["waiting"].toInt()), Font::Small}});
}

void RequestCard::showCountdown()
{
    const auto expires = timeOf(m_request.value("expires"));
    const auto seconds = std::max<qint64>(0, (expires - text::nowMs() + 999) / 1000);
    m_countdown->setText(expires
                             ? tr("denies in %1:%2").arg(seconds / 60).arg(seconds % 60, 2, 10, QChar('0'))
                             : tr("no longer waiting"));
}

void RequestCard::answer(const QString& method)
{
    m_error->hide();
    m_api.call(method, {{"id", m_request.value("id")}, {"scope", m_scope}}, this,
               [this](const Api::Reply& reply) {
                   if (!reply)
                       m_error->complain(sentence(reply.error()));
               });
    m_allow->guard();
    m_deny->guard();
}

} // namespace paddock::ui
