#include "ui/automation/transfer_dialog.h"

#include "ui/automation/forms.h"
#include "ui/common/paragraph.h"
#include "ui/common/wording.h"
#include "ui/launch/launcher.h"

#include <QFileInfo>
#include <QLineEdit>

namespace paddock::ui {
namespace {

/// Small enough to be read or written between two paints.
constexpr int transferPiece = 512 << 10;

} // namespace

TransferDialog::TransferDialog(Launcher& launcher, QJsonObject sandbox, Direction direction, QWidget* parent)
    : Dialog(direction == Direction::In ? tr("Copy a file in") : tr("Copy a file out"), tr("Copy"), parent),
      m_launcher(launcher), m_sandbox(std::move(sandbox)), m_direction(direction), m_inside(new QLineEdit)
{
    const bool inwards = direction == Direction::In;
    auto& form = addForm(*this);
    if (inwards)
        m_outside = &addFileRow(form, tr("Your file"), FileUse::Open);
    m_inside->setPlaceholderText(tr("Absolute, or relative to the project"));
    addFormRow(form, tr("Path in the sandbox"), m_inside);
    if (!inwards)
        m_outside = &addFileRow(form, tr("Save as"), FileUse::Save);
    body().addWidget(new Paragraph(inwards ? tr("It replaces a file at that path, and the agent can read it.")
                                           : tr("This skips the review. It replaces none of your files."),
                                   theme::Font::Body, theme::Color::Muted));
    (inwards ? m_outside : m_inside)->setFocus();
    connect(this, &Dialog::submitted, this, &TransferDialog::begin);
}

TransferDialog::~TransferDialog()
{
    closeFile();
}

void TransferDialog::begin()
{
    const bool inwards = m_direction == Direction::In;
    const QFileInfo outside(m_outside->text());
    if (inwards ? !outside.isFile() : !outside.isAbsolute())
        return showError({Error::Code::Invalid, tr("Choose a file on your machine").toStdString()});
    if (inwards && m_inside->text().isEmpty())
        m_inside->setText(outside.fileName());
    m_file.setFileName(outside.filePath());
    if (!m_file.open(inwards ? QFile::ReadOnly : QFile::WriteOnly | QFile::NewOnly | QFile::Unbuffered))
        return showError(
            {Error::Code::System, (outside.filePath() + ": " + m_file.errorString()).toStdString()});
    if (inwards)
        uploadNext();
    else
        downloadNext();
}

void TransferDialog::callOnFile(const QString& method, QJsonObject params,
                                const std::function<void(const QJsonValue&)>& then)
{
    showBusy(tr("Copying… %1").arg(shownSize(m_file.pos())));
    params["sandbox"] = m_sandbox.value("name");
    params["path"] = m_inside->text();
    m_launcher.call(method, m_sandbox.value("project").toString(), params, this,
                    [this, then](const Api::Reply& reply) { reply ? then(*reply) : abandon(reply.error()); });
}

void TransferDialog::uploadNext()
{
    const bool append = m_file.pos() > 0;
    const QByteArray piece = m_file.read(transferPiece);
    if (m_file.error() != QFile::NoError)
        return abandon({Error::Code::System, m_file.errorString().toStdString()});
    callOnFile("file.upload", {{"data", QString::fromLatin1(piece.toBase64())}, {"append", append}},
               [this](const QJsonValue&) { m_file.atEnd() ? accept() : uploadNext(); });
}

void TransferDialog::downloadNext()
{
    callOnFile("file.download", {{"offset", m_file.pos()}, {"length", transferPiece}},
               [this](const QJsonValue& reply) {
                   const auto piece = QByteArray::fromBase64(reply["data"].toString().toLatin1());
                   if (m_file.write(piece) != piece.size())
                       return abandon({Error::Code::System, m_file.errorString().toStdString()});
                   if (!reply["end"].toBool())
                       return downloadNext();
                   m_file.close();
                   accept();
               });
}

void TransferDialog::abandon(const Error& error)
{
    closeFile();
    showError(error);
}

void TransferDialog::closeFile()
{
    if (m_direction == Direction::Out && m_file.isOpen())
        m_file.remove();
    m_file.close();
}

} // namespace paddock::ui
