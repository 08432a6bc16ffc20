#include "ui/launch/folder_dialog.h"

#include <QFileDialog>

namespace paddock::ui {

void chooseFolder(QWidget* parent, const QString& start, std::function<void(const QString&)> chosen)
{
    auto* dialog =
        new QFileDialog(parent, QObject::tr("Open a project"), start.isEmpty() ? QDir::homePath() : start);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    dialog->setOption(QFileDialog::ShowDirsOnly);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, std::move(chosen));
    dialog->open();
}

} // namespace paddock::ui
