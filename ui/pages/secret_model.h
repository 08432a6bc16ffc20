#pragma once

#include "ui/kit/table.h"

#include <QAbstractTableModel>
#include <QJsonArray>
#include <QJsonObject>

namespace paddock::ui {

/// The rows of secret.list.
class SecretModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Section { Name, Source, Destination, Expiry, LastUse, SectionCount };

    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the selection while the same secrets are listed.
    void setSecrets(const QJsonArray& secrets);
    /// Its name in the keyring, or empty if it comes from elsewhere.
    QString keyringName(int row) const;
    /// All that is known about it, in sentences.
    QString story(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    static Cell destinationOf(const QJsonObject& secret);
    static Cell expiryOf(const QJsonObject& secret);
    static Cell lastUseOf(const QJsonObject& secret);
    static QString reachOf(const QJsonObject& secret);

    QJsonArray m_secrets;
};

} // namespace paddock::ui
