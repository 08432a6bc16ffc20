// What passes between a terminal and the desktop: files in, and links out.

#include "ui/viewers/terminal_pane.h"

#include "ui/kit/wording.h"
#include "ui/viewers/file_drop.h"
#include "ui/viewers/terminal_view.h"

#include <QDesktopServices>
#include <QDropEvent>
#include <QFileDialog>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QUrl>

namespace paddock::ui {

void TerminalPane::fileDrop(const DroppedFiles& droppedFiles)
{
    if (m_state == State::Running)
        m_fileDrop->add(m_session, droppedFiles);
}

void TerminalPane::chooseFiles()
{
    auto* dialog = new QFileDialog(this, tr("Hand in files"), QDir::homePath());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this,
            [this](const QStringList& files) { fileDrop({.files = files, .image = {}}); });
    dialog->open();
}

void TerminalPane::complain(const Error& error)
{
    auto* message = new QMessageBox(QMessageBox::NoIcon, tr("Not handed in"), {}, QMessageBox::Ok, this);
    message->setAttribute(Qt::WA_DeleteOnClose);
    message->setTextFormat(Qt::PlainText);
    message->setText(sentence(error));
    message->open();
}

void TerminalPane::dragEnterEvent(QDragEnterEvent* event)
{
    const QMimeData* content = event->mimeData();
    // Never a move, after which the source would delete the user's file.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(m_state == State::Running &&
                       (content->hasUrls() || content->hasImage() || content->hasText()));
}

void TerminalPane::dropEvent(QDropEvent* event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    m_view->take(event->mimeData());
    m_view->setFocus();
}

/// The browser is outside the sandbox, and an address can carry data, so the user sees it first.
void TerminalPane::offerLink(const QString& address)
{
    const QUrl url(address);
    auto* question = new QMessageBox(QMessageBox::NoIcon, tr("Open link"), {}, QMessageBox::Cancel, this);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setText(
        tr("Open %1 in your browser, outside the sandbox?\n\n%2")
            .arg(url.host(QUrl::FullyEncoded), address.size() > 600 ? address.left(600) + u'…' : address));
    connect(question->addButton(tr("Open"), QMessageBox::AcceptRole), &QPushButton::clicked, this,
            [url] { QDesktopServices::openUrl(url); });
    question->open();
}

} // namespace paddock::ui
