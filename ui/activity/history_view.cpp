#include "ui/activity/history_view.h"

#include "ui/activity/record_export.h"
#include "ui/activity/replay_pane.h"
#include "ui/activity/timeline.h"
#include "ui/client/api.h"
#include "ui/kit/notice.h"
#include "ui/kit/wording.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QMenu>
#include <QPushButton>
#include <QStackedWidget>

namespace paddock::ui {

HistoryView::HistoryView(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_timeline(new Timeline(api)), m_replayButton(new QPushButton),
      m_verify(new QPushButton(tr("Verify"))), m_notice(new Notice), m_pages(new QStackedWidget),
      m_replay(new ReplayPane(api))
{
    layOut();
    showReplay(false);
    connect(m_timeline, &Timeline::activated, this, [this](const api::Event& event) {
        if (event.kind() == api::EventKind::Output || event.kind() == api::EventKind::Terminal)
            showReplay(true, event);
    });
    connect(m_replayButton, &QPushButton::clicked, this, [this] { showReplay(!isReplaying()); });
    connect(m_verify, &QPushButton::clicked, this, &HistoryView::verify);
}

void HistoryView::layOut()
{
    m_notice->addDismissButton();
    auto* foot = new QHBoxLayout;
    foot->addWidget(m_replayButton);
    foot->addStretch();
    foot->addWidget(m_verify);
    foot->addWidget(makeExportButton());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_pages, 1);
    layout->addWidget(m_notice);
    layout->addLayout(foot);
    m_pages->addWidget(m_timeline);
    m_pages->addWidget(m_replay);
    setFocusProxy(m_timeline);
}

QWidget* HistoryView::tools() const
{
    return m_timeline->tools();
}

bool HistoryView::isReplaying() const
{
    return m_pages->currentWidget() == m_replay;
}

void HistoryView::showCommands(api::Time from, api::Time to, const QString& title)
{
    showReplay(false);
    m_timeline->showCommands(from, to, title);
}

QPushButton* HistoryView::makeExportButton()
{
    // Not "Export", which in this window means bringing changes into the project.
    auto* button = new QPushButton(tr("Save as"));
    auto* menu = new QMenu(button);
    const auto offer = [&](const QString& title, api::RecordFormat format, const QString& suffix) {
        menu->addAction(title, this, [=, this] {
            auto* dialog = new QFileDialog(window(), tr("Save the record"), QDir::homePath());
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->setAcceptMode(QFileDialog::AcceptSave);
            dialog->selectFile(shown(m_name) + suffix);
            connect(dialog, &QFileDialog::fileSelected, this,
                    [this, format](const QString& path) { exportTo(format, path); });
            dialog->open();
        });
    };
    offer(tr("Report (HTML)…"), api::RecordFormat::Html, ".html");
    offer(tr("All events (JSON lines)…"), api::RecordFormat::Jsonl, ".jsonl");
    offer(tr("Terminal recording (asciicast)…"), api::RecordFormat::Asciicast, ".cast");
    button->setMenu(menu);
    return button;
}

void HistoryView::setSandbox(const QString& name)
{
    m_name = bytesOf(name);
    m_calls = std::make_unique<QObject>();
    m_verify->setEnabled(true);
    m_notice->hide();
    showReplay(false);
    m_timeline->setSandbox(m_name);
}

void HistoryView::showReplay(bool shown, const std::optional<api::Event>& event)
{
    m_pages->setCurrentIndex(shown ? 1 : 0);
    m_timeline->tools()->setEnabled(!shown);
    m_replayButton->setText(shown ? tr("Back to the events") : tr("Replay the terminal"));
    if (shown)
        m_replay->open(m_name, event);
    else
        m_replay->clear();
    emit replayToggled();
}

void HistoryView::verify()
{
    m_verify->setEnabled(false);
    m_notice->inform(tr("Checking the record…"));
    m_api.call(api::AuditVerify{.sandbox = m_name}, m_calls.get(),
               [this](const Result<api::AuditVerify::Reply>& reply) {
                   m_verify->setEnabled(true);
                   if (!reply)
                       m_notice->complain(sentence(reply.error()));
                   else if (reply->fault)
                       m_notice->complain(
                           tr("The record is not intact. %1").arg(sentence(reply->fault->message)));
                   else
                       m_notice->inform(tr("The record is intact: %1. Its head is %2")
                                            .arg(counted(reply->events, tr("1 event"), tr("%1 events")),
                                                 shown(reply->head.value_or(""))));
               });
}

void HistoryView::exportTo(api::RecordFormat format, const QString& path)
{
    m_notice->inform(tr("Saving…"));
    saveExport(m_api, {.sandbox = m_name, .format = format, .session = m_replay->session()}, path, this,
               [this, path](const Result<>& saved) {
                   if (saved)
                       m_notice->inform(tr("Saved as %1").arg(shownPath(path.toStdString())));
                   else
                       m_notice->complain(sentence(saved.error()));
               });
}

void openHistoryWindow(Api& api, const QString& sandbox, QWidget* parent)
{
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(HistoryView::tr("History of %1").arg(sandbox));
    dialog->setAccessibleName(dialog->windowTitle());
    auto* view = new HistoryView(api);
    view->setSandbox(sandbox);
    auto* layout = new QVBoxLayout(dialog);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(4));
    layout->addWidget(view->tools());
    layout->addWidget(view, 1);
    for (auto* button : dialog->findChildren<QPushButton*>())
        button->setAutoDefault(false);
    dialog->resize(QSize(56, 34) * dialog->fontMetrics().height());
    dialog->open();
}

} // namespace paddock::ui
