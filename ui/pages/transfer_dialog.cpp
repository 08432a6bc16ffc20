#include "ui/pages/transfer_dialog.h"

#include "core/api/types/files.h"
#include "ui/kit/background.h"
#include "ui/kit/paragraph.h"
#include "ui/kit/wording.h"
#include "ui/launch/launcher.h"
#include "ui/pages/forms.h"

#include <QFile>
#include <QFileInfo>
#include <QLineEdit>

namespace paddock::ui {
namespace {

constexpr int transferPiece = 512 << 10;

} // namespace

struct TransferDialog::File {
    QFile file;
    bool partial = false; ///< A download that is not whole, and goes with this.

    ~File()
    {
        if (partial)
            file.remove();
    }
    std::unexpected<Error> failure() const
    {
        return fail(Error::Code::System, (file.fileName() + ": " + file.errorString()).toStdString());
    }
};

TransferDialog::TransferDialog(Launcher& launcher, const api::Sandbox& sandbox, Direction direction,
                               QWidget* parent)
    : Dialog(direction == Direction::In ? tr("Copy a file in") : tr("Copy a file out"), tr("Copy"), parent),
      m_launcher(launcher), m_sandbox(sandbox.name), m_project(sandbox.project), m_direction(direction),
      m_inside(new QLineEdit)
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

void TransferDialog::begin()
{
    const bool inwards = m_direction == Direction::In;
    const QString path = m_outside->text();
    if (inwards && m_inside->text().isEmpty())
        m_inside->setText(QFileInfo(path).fileName());
    m_copied = 0;
    m_file = std::make_shared<File>();
    showBusy(tr("Copying…"));
    inBackground(
        this,
        [own = m_file, path, inwards]() -> Result<> {
            if (inwards ? !QFileInfo(path).isFile() : !QFileInfo(path).isAbsolute())
                return fail(Error::Code::Invalid, tr("Choose a file on your machine").toStdString());
            own->file.setFileName(path);
            if (!own->file.open(inwards ? QFile::ReadOnly
                                        : QFile::WriteOnly | QFile::NewOnly | QFile::Unbuffered))
                return own->failure();
            own->partial = !inwards;
            return {};
        },
        [this, inwards](const Result<>& opened) {
            if (!opened)
                return abandon(opened.error());
            inwards ? uploadNext() : downloadNext();
        });
}

template <typename M, typename Then>
void TransferDialog::callOnFile(M params, Then then)
{
    showBusy(tr("Copying… %1").arg(shownSize(m_copied)));
    params.file = {.sandbox = m_sandbox, .path = m_inside->text().toStdString()};
    m_launcher.call(m_project, std::move(params), this, [this, then](const Result<typename M::Reply>& reply) {
        reply ? then(*reply) : abandon(reply.error());
    });
}

void TransferDialog::uploadNext()
{
    inBackground(
        this,
        [own = m_file]() -> Result<QByteArray> {
            auto piece = own->file.read(transferPiece);
            if (own->file.error() != QFile::NoError)
                return own->failure();
            return piece;
        },
        [this](const Result<QByteArray>& piece) {
            if (!piece)
                return abandon(piece.error());
            callOnFile(api::FileUpload{.data = {piece->toStdString()}, .append = m_copied > 0},
                       [this, length = piece->size()](const api::FileUpload::Reply&) {
                           m_copied += length;
                           length < transferPiece ? accept() : uploadNext();
                       });
        });
}

void TransferDialog::downloadNext()
{
    callOnFile(api::FileDownload{.offset = m_copied, .length = transferPiece},
               [this](const api::FileDownload::Reply& reply) {
                   const auto piece = QByteArray::fromStdString(reply.data.data);
                   const bool last = reply.end;
                   m_copied += piece.size();
                   inBackground(
                       this,
                       [own = m_file, piece, last]() -> Result<> {
                           if (own->file.write(piece) != piece.size())
                               return own->failure();
                           own->partial = !last;
                           return {};
                       },
                       [this, last](const Result<>& written) {
                           if (!written)
                               return abandon(written.error());
                           last ? accept() : downloadNext();
                       });
               });
}

void TransferDialog::abandon(const Error& error)
{
    m_file.reset();
    showError(error);
}

} // namespace paddock::ui
