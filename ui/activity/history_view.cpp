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
    : QWidget(parent), m_api(api), m_timeline(new Timeline(api)),
      m_replayButton(new QPushButton(tr("Replay"))), m_verify(new QPushButton(tr("Verify"))),
      m_notice(new Notice), m_pages(new QStackedWidget), m_replay(new ReplayPane(api))
{
    layOut();
    connect(m_timeline, &Timeline::activated, this, [this](const api::Event& event) {
        if (event.kind() == api::EventKind::Output || event.kind() == api::EventKind::Terminal)
            showReplay(true, event);
    });
    connect(m_replayButton, &QPushButton::clicked, this,
            [this] { showReplay(m_pages->currentIndex() == 0); });
    connect(m_verify, &QPushButton::clicked, this, &HistoryView::verify);
}

void HistoryView::layOut()
{
    m_notice->addDismissButton();
    auto* top = new QHBoxLayout;
    top->addWidget(m_timeline->tools(), 1);
    top->addWidget(m_replayButton);
    top->addWidget(m_verify);
    top->addWidget(makeExportButton());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(4));
    layout->addLayout(top);
    layout->addWidget(m_notice);
    layout->addWidget(m_pages, 1);
    m_pages->addWidget(m_timeline);
    m_pages->addWidget(m_replay);
    setFocusProxy(m_timeline->tools());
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
    if (std::exchange(m_name, bytesOf(name)) == bytesOf(name))
        return;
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
    m_replayButton->setText(shown ? tr("Events") : tr("Replay"));
    if (shown)
        m_replay->open(m_name, event);
    else
        m_replay->clear();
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
    layout->setContentsMargins({});
    layout->addWidget(view);
    for (auto* button : dialog->findChildren<QPushButton*>())
        button->setAutoDefault(false);
    dialog->resize(QSize(56, 34) * dialog->fontMetrics().height());
    dialog->open();
}

} // namespace paddock::ui
