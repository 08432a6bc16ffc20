#include "ui/requests/request_card.h"

#include "core/base/text/words.h"
#include "ui/client/api.h"
#include "ui/kit/click_guard.h"
#include "ui/kit/dialog.h"
#include "ui/kit/guarded_button.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/quiet_button.h"
#include "ui/kit/wording.h"
#include "ui/requests/request_facts.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QTimer>
#include <algorithm>

namespace paddock::ui {
namespace {

using theme::Color;
using theme::Font;

/// Keeps the sandbox's own words from pushing the buttons out of sight.
QString clipped(const QString& text, qsizetype longest)
{
    return text.size() > longest ? text.left(longest) + u'…' : text;
}

} // namespace

RequestCard::RequestCard(Api& api, const api::Request& request, OnFailure onFailure, QWidget* parent)
    : Box(Color::Surface, Color::WaitingBorder, parent), m_api(api), m_request(request),
      m_sandbox(new QuietButton), m_name(new Label({}, Font::Small, Color::Muted)),
      m_countdown(new Label({}, Font::Small, Color::Muted)), m_private(new Badge), m_sentence(new Paragraph),
      m_risk(new Paragraph({}, Font::Body, Color::Muted)),
      m_reason(new Paragraph({}, Font::Body, Color::Muted)), m_choice(new QComboBox), m_note(new QLineEdit),
      m_details(new Paragraph({}, Font::Small, Color::Muted)),
      m_rule(new Paragraph({}, Font::Small, Color::Muted)), m_onFailure(std::move(onFailure)),
      m_deny(new GuardedButton(tr("Deny"))), m_allow(new GuardedButton(tr("Allow")))
{
    auto* top = new QHBoxLayout;
    top->addWidget(m_sandbox);
    top->addStretch();
    top->addWidget(m_countdown);
    auto* unfold = new QuietButton(tr("Details"));
    unfold->setCheckable(true);
    auto* addNote = new QuietButton(tr("Note to the agent"));
    addNote->setCheckable(true);
    auto* folds = new QHBoxLayout;
    folds->addWidget(unfold);
    folds->addStretch();
    folds->addWidget(addNote);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(makeScopeButton());
    buttons->addStretch();
    buttons->addWidget(m_deny);
    buttons->addWidget(m_allow);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(3), theme::space(3), theme::space(3), theme::space(3));
    auto* origin = new QVBoxLayout;
    origin->setSpacing(0);
    origin->addLayout(top);
    m_nameRow = new QHBoxLayout;
    m_nameRow->addWidget(m_name, 1);
    origin->addLayout(m_nameRow);
    m_name->setElide(Qt::ElideRight);
    layout->addLayout(origin);
    for (auto* part :
         std::initializer_list<QWidget*>{m_private, m_sentence, makeRequestFacts(request), m_risk, m_reason})
        if (part)
            layout->addWidget(part);
    layout->addLayout(folds);
    for (auto* part : std::initializer_list<QWidget*>{m_details, m_note, m_choice})
        layout->addWidget(part);
    layout->addLayout(buttons);
    layout->addWidget(m_rule);
    m_details->hide();
    m_rule->setVisible(!m_rule->text().isEmpty());
    prepareFields();
    m_private->set(tr("private address"), Color::Bad, Color::BadFill, Symbol::Warning);

    connect(unfold, &QPushButton::toggled, m_details, &QWidget::setVisible);
    connect(addNote, &QPushButton::toggled, this, [this](bool open) {
        m_note->setVisible(open);
        if (open)
            m_note->setFocus();
    });
    connect(m_sandbox, &QPushButton::clicked, this,
            [this] { emit sandboxWanted(wireOf(m_request.sandbox)); });
    connect(m_deny, &QPushButton::clicked, this, [this] { answer(false); });
    connect(m_allow, &QPushButton::clicked, this,
            [this] { m_request.confirmation.empty() ? answer(true) : confirm(); });
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &RequestCard::showCountdown);
    clock->start(std::chrono::seconds(1));
}

void RequestCard::prepareFields()
{
    m_note->setAccessibleName(tr("Note to the agent"));
    m_note->setPlaceholderText(tr("Why not, or what to do instead"));
    m_note->setMaxLength(300);
    m_note->hide();
    m_choice->setAccessibleName(tr("How to allow it"));
    m_choice->setFocusPolicy(Qt::StrongFocus);
    m_choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const auto& choice : m_request.choices)
        m_choice->addItem(shown(choice.label), wireOf(choice.id));
    m_choice->setVisible(m_choice->count() > 1);
}

QPushButton* RequestCard::makeScopeButton()
{
    struct Scope {
        api::Scope id;
        QString brief;
        QString choice;
        QString effect;
    };
    const QList<Scope> scopes{
        {api::Scope::Once, tr("Once"), tr("Once"), {}},
        {api::Scope::Run, tr("This run"), tr("For this run"),
         tr("Your answer holds until this sandbox stops.")},
        {api::Scope::Hour, tr("1 hour"), tr("For 1 hour"),
         tr("Your answer holds for an hour in this sandbox.")},
        {api::Scope::Project, tr("Always"), tr("Always in this project"),
         tr("Your answer holds for every sandbox of this project, until you revoke it.")}};

    auto* button = new QPushButton;
    auto* menu = new QMenu(button);
    auto* group = new QActionGroup(menu);
    button->setFocusPolicy(Qt::TabFocus);
    button->setMenu(menu);
    const auto& offered = m_request.scopes;
    for (const auto& scope : scopes) {
        if (!offered.empty() && std::ranges::count(offered, scope.id) == 0)
            continue;
        auto* action = group->addAction(menu->addAction(scope.choice));
        action->setCheckable(true);
        connect(action, &QAction::toggled, this, [this, button, scope](bool chosen) {
            if (!chosen)
                return;
            m_scope = scope.id;
            button->setText(scope.brief);
            button->setAccessibleName(tr("Scope: %1").arg(scope.choice));
            m_rule->setText(scope.effect);
        });
    }
    group->actions().constFirst()->setChecked(true);
    connect(group, &QActionGroup::triggered, this, [this] {
        m_scopeChosen = true;
        m_rule->setVisible(!m_rule->text().isEmpty());
    });
    button->setEnabled(group->actions().size() > 1);
    return button;
}

void RequestCard::setRequest(const api::Request& request, const QString& agent, const QString& task)
{
    m_request = request;
    const auto target = clipped(shown(request.target), 200);
    const bool isPrivate = request.isPrivate;
    const bool waits = request.waiting > 0;

    setAccessibleName(tr("Request for %1").arg(target));
    m_sandbox->setText(task);
    m_sandbox->setShortcut({}); // An "&" in the text has made one.
    // A sandbox can choose its title, even another's, but not its name.
    m_name->setText(shown(request.sandbox));
    m_name->setVisible(m_name->text() != task);
    if (!m_name->isHidden() && m_nameRow->indexOf(m_countdown) < 0)
        m_nameRow->addWidget(m_countdown);
    m_sandbox->setToolTip(plainToolTip(m_sandbox->text()));
    m_sandbox->setAccessibleName(tr("Show the sandbox %1").arg(m_sandbox->text()));
    m_allow->setAccessibleName(tr("Allow %1").arg(target));
    m_deny->setAccessibleName(tr("Deny %1").arg(target));
    m_allow->setText(!request.confirmation.empty() ? tr("Allow…") : tr("Allow"));
    if (request.kind == api::RequestKind::Push) {
        m_allow->setText(tr("Review"));
        m_allow->setAccessibleName(tr("Allow a review in place of the push to %1").arg(target));
    }
    m_private->setVisible(isPrivate);
    if (isPrivate || !request.confirmation.empty() || request.kind == api::RequestKind::HostCommand) {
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
    const auto& request = m_request;
    const auto program = clipped(shown(request.process), 60);
    const bool waits = request.waiting > 0;
    const bool direct = program.isEmpty() || program == agent || program == "paddock-ask";
    const bool isHost = request.kind == api::RequestKind::Host;
    const bool isCommand =
        request.kind == api::RequestKind::HostCommand || request.kind == api::RequestKind::Command;
    const auto wants = direct ? tr("%1 wants to %4 %3") : tr("%1, through %2, wants to %4 %3");
    const auto wanted = direct ? tr("%1 wanted to %4 %3") : tr("%1, through %2, wanted to %4 %3");
    m_sentence->compose(waits ? wants : wanted,
                        {{clipped(agent, 60), Font::Strong},
                         {program, Font::Mono},
                         {shown(request.target), isCommand ? Font::Mono : Font::Strong},
                         {isHost ? tr("connect to") : shown(request.verb), Font::Body}});

    QStringList risks;
    if (isHost && request.isPrivate)
        risks << tr("That is %1, on this computer or your own network, where services often trust whoever "
                    "connects.")
                     .arg(shown(request.address));
    else
        risks << shown(request.risk);
    if (!waits && request.kind != api::RequestKind::Push)
        risks << tr("It did not get through. Allow lets its next try go on.");
    m_risk->setText(risks.join(' '));

    const auto reason = shown(request.reason);
    m_reason->setText(tr("In the agent’s own words: “%1”").arg(clipped(reason, 300)));
    m_reason->setVisible(!reason.isEmpty());

    QStringList ancestry;
    for (const auto& command : request.ancestry)
        ancestry << clipped(shown(command), 300);
    auto details = ancestry.isEmpty() ? tr("The program had already ended.")
                                      : tr("The program, then what started it:") + "\n%1";
    if (request.times > 1)
        details += '\n' + tr("It was asked %2 times.");
    if (reason.size() > 300)
        details += '\n' + tr("All of the agent’s words: “%3”");
    m_details->compose(details, {{ancestry.join("\n↑ "), Font::Mono},
                                 {QString::number(request.times), Font::Small},
                                 {reason, Font::Small}});
}

void RequestCard::showCountdown()
{
    const auto expires = m_request.expires.ms;
    const auto seconds = std::max<qint64>(0, (expires - text::nowMs() + 999) / 1000);
    m_countdown->setText(expires
                             ? tr("denies in %1:%2").arg(seconds / 60).arg(seconds % 60, 2, 10, QChar('0'))
                             : tr("no longer waiting"));
}

void RequestCard::confirm()
{
    auto* dialog = new Dialog(tr("Allow this all the same?"), tr("Allow all the same"), this);
    dialog->body().addWidget(new Paragraph(clipped(shown(m_request.target), 500), Font::Mono));
    dialog->body().addWidget(new Paragraph(shown(m_request.confirmation)));
    theme::makeDestructive(&dialog->actionButton());
    dialog->makeCancelTheDefault();
    connect(dialog, &Dialog::submitted, this, [this, dialog] {
        dialog->close();
        answer(true, true);
    });
    dialog->open();
}

void RequestCard::answer(bool allow, bool confirmed)
{
    const auto onAnswered = [onFailure = m_onFailure](const Result<api::Answered>& reply) {
        if (!reply)
            onFailure(sentence(reply.error()));
    };
    const std::string note = m_note->isVisible() ? bytesOf(m_note->text()) : "";
    // The card may have gone by the time that a grant fails, so the call belongs to its parent.
    if (allow) {
        m_api.call(api::RequestApprove{.id = m_request.id,
                                       .scope = m_scope,
                                       .choice = bytesOf(m_choice->currentData().toString()),
                                       .note = note,
                                       .confirm = confirmed},
                   parentWidget(), onAnswered);
    } else {
        // A no stands only for as long as the user chose, whatever the shortest yes is.
        const auto scope = m_scopeChosen ? m_scope : api::Scope::Once;
        m_api.call(api::RequestDeny{.id = m_request.id, .scope = scope, .note = note}, parentWidget(),
                   onAnswered);
    }
    ignoreClicksForAMoment(*m_allow);
    ignoreClicksForAMoment(*m_deny);
    if (allow && m_request.kind == api::RequestKind::Push)
        emit changesWanted(wireOf(m_request.sandbox));
}

} // namespace paddock::ui
