#include "ui/history/history_view.h"

#include "ui/common/notice.h"
#include "ui/common/table.h"
#include "ui/common/wording.h"
#include "ui/history/history_model.h"
#include "ui/history/record_export.h"
#include "ui/history/replay_pane.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QJsonDocument>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStackedWidget>

namespace paddock::ui {
namespace {

QString fieldLines(const QJsonObject& event)
{
    QStringList lines;
    for (auto field = event.begin(); field != event.end(); ++field) {
        const QByteArray wrapped = QJsonDocument(QJsonArray{field.value()}).toJson(QJsonDocument::Compact);
        const QString value = field->isString()       ? shown(field.value())
                              : field.key() == "argv" ? shownCommand(field.value())
                                                      : shown(QString(wrapped.mid(1).chopped(1)));
        if (!field->isNull())
            lines << shown(field.key()) + ": " + value;
    }
    return lines.join('\n');
}

} // namespace

HistoryView::HistoryView(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_model(new HistoryModel(api, this)), m_search(new QLineEdit),
      m_kinds(new QComboBox), m_replayButton(new QPushButton(tr("Replay"))),
      m_verify(new QPushButton(tr("Verify"))), m_notice(new Notice), m_pages(new QStackedWidget),
      m_table(new Table(m_model, tr("Recorded events"))), m_details(new QPlainTextEdit),
      m_replay(new ReplayPane(api))
{
    addFilters();
    layOut();
    m_typing.setSingleShot(true);
    m_typing.setInterval(250);
    m_newEvents.setInterval(1000);
    connect(m_search, &QLineEdit::textChanged, &m_typing, qOverload<>(&QTimer::start));
    connect(&m_typing, &QTimer::timeout, this, &HistoryView::reload);
    connect(m_kinds, &QComboBox::currentIndexChanged, this, &HistoryView::reload);
    connect(&api, &Api::connected, this, &HistoryView::reload);
    // A subscription would send every event of a busy sandbox, whatever the search is.
    connect(&m_newEvents, &QTimer::timeout, this,
            [this] { isVisible() ? m_model->fetchNewer() : m_newEvents.stop(); });
    connect(m_model, &HistoryModel::settled, this, [this](const QString& error) {
        m_table->setEmptyText(error.isEmpty() ? tr("No event matches.") : error);
        if (!error.isEmpty() && m_model->rowCount() > 0)
            m_notice->complain(error);
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) { showDetails(current.row()); });
    connect(m_table, &Table::activated, this, [this](const QModelIndex& index) {
        if (const auto event = m_model->eventAt(index.row());
            event["kind"] == "output" || event["kind"] == "terminal")
            showReplay(true, event);
    });
    connect(m_replayButton, &QPushButton::clicked, this,
            [this] { showReplay(m_pages->currentIndex() == 0); });
    connect(m_verify, &QPushButton::clicked, this, &HistoryView::verify);
}

void HistoryView::addFilters()
{
    m_search->setPlaceholderText(tr("Search events and terminal output"));
    m_search->setAccessibleName(tr("Search the history"));
    m_search->setMaxLength(250);
    m_kinds->setAccessibleName(tr("Kind of event"));
    m_kinds->addItem(tr("Everything"), QStringList());
    m_kinds->addItem(tr("Commands"), QStringList{"exec", "command"});
    m_kinds->addItem(tr("Network"),
                     QStringList{"connect", "disconnect", "http", "secret", "listen", "forward"});
    m_kinds->addItem(tr("Decisions"), QStringList{"request", "decision", "revoke", "path"});
    m_kinds->addItem(tr("Policy"), QStringList{"policy", "limits", "limit", "mount", "unmount"});
    m_kinds->addItem(tr("Exports"), QStringList{"export", "patch", "download", "undo", "update", "discard",
                                                "undiscard", "edit"});
    m_kinds->addItem(tr("Terminal"), QStringList{"terminal", "output", "output-limit"});
}

void HistoryView::layOut()
{
    m_notice->addDismissButton();
    m_details->setReadOnly(true);
    m_details->setTabChangesFocus(true);
    m_details->setAccessibleName(tr("Details of the event"));
    m_details->setFont(theme::font(theme::Font::Mono));
    m_details->setFixedHeight(8 * m_details->fontMetrics().lineSpacing());
    m_details->hide();
    auto* events = new QWidget;
    auto* column = new QVBoxLayout(events);
    column->setContentsMargins({});
    column->addWidget(m_table, 1);
    column->addWidget(m_details);
    m_pages->addWidget(events);
    m_pages->addWidget(m_replay);

    auto* top = new QHBoxLayout;
    top->addWidget(m_search, 1);
    top->addWidget(m_kinds);
    top->addWidget(m_replayButton);
    top->addWidget(m_verify);
    top->addWidget(makeExportButton());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(theme::space(5), theme::space(4), theme::space(5), theme::space(4));
    layout->addLayout(top);
    layout->addWidget(m_notice);
    layout->addWidget(m_pages, 1);
    setFocusProxy(m_search);
}

QPushButton* HistoryView::makeExportButton()
{
    // Not "Export", which in this window means bringing changes into the project.
    auto* button = new QPushButton(tr("Save as"));
    auto* menu = new QMenu(button);
    const auto offer = [&](const QString& title, const QString& format, const QString& suffix) {
        menu->addAction(title, this, [=, this] {
            auto* dialog = new QFileDialog(window(), tr("Save the record"), QDir::homePath());
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->setAcceptMode(QFileDialog::AcceptSave);
            dialog->selectFile(m_name + suffix);
            connect(dialog, &QFileDialog::fileSelected, this,
                    [this, format](const QString& path) { exportTo(format, path); });
            dialog->open();
        });
    };
    offer(tr("Report (HTML)…"), "html", ".html");
    offer(tr("All events (JSON lines)…"), "jsonl", ".jsonl");
    offer(tr("Terminal recording (asciicast)…"), "asciicast", ".cast");
    button->setMenu(menu);
    return button;
}

void HistoryView::setSandbox(const QString& name)
{
    if (std::exchange(m_name, name) == name)
        return;
    m_calls = std::make_unique<QObject>();
    m_verify->setEnabled(true);
    m_notice->hide();
    reload();
}

void HistoryView::showEvent(QShowEvent*)
{
    m_newEvents.start();
    if (m_model->rowCount() == 0)
        reload();
    else
        m_model->fetchNewer();
}

void HistoryView::reload()
{
    showReplay(false);
    showDetails(-1);
    m_table->setEmptyText(tr("Loading…"));
    m_model->search(isVisible() ? m_name : QString(), m_search->text(),
                    m_kinds->currentData().toStringList());
}

void HistoryView::showDetails(int row)
{
    m_details->setPlainText(fieldLines(m_model->eventAt(row)));
    m_details->setVisible(row >= 0);
}

void HistoryView::showReplay(bool shown, const QJsonObject& event)
{
    m_pages->setCurrentIndex(shown ? 1 : 0);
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
    m_api.call("audit.verify", {{"sandbox", m_name}}, m_calls.get(), [this](const Api::Reply& reply) {
        m_verify->setEnabled(true);
        const auto result = reply.value_or(QJsonValue()).toObject();
        if (!reply)
            m_notice->complain(sentence(reply.error()));
        else if (!result["ok"].toBool())
            m_notice->complain(tr("The record is not intact. %1").arg(sentence(result["fault"][u"message"])));
        else
            m_notice->inform(tr("The record is intact: %1. Its head is %2")
                                 .arg(counted(result["events"].toInteger(), tr("1 event"), tr("%1 events")),
                                      shown(result["head"])));
    });
}

void HistoryView::exportTo(const QString& format, const QString& path)
{
    m_notice->inform(tr("Saving…"));
    saveExport(m_api, {{"sandbox", m_name}, {"format", format}, {"session", m_replay->session()}}, path, this,
               [this, path](const Result<>& saved) {
                   if (saved)
                       m_notice->inform(tr("Saved as %1").arg(shownPath(path)));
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
