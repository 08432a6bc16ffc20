#pragma once

#include "core/api/types/secrets.h"
#include "ui/kit/table.h"

#include <QAbstractTableModel>

namespace paddock::ui {

/// The rows of secret.list.
class SecretModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Section { Name, Source, Destination, Expiry, LastUse, SectionCount };

    using QAbstractTableModel::QAbstractTableModel;

    /// Keeps the selection while the same secrets are listed.
    void setSecrets(const std::vector<api::Secret>& secrets);
    /// Its name in the keyring, or empty if it comes from elsewhere.
    std::string keyringName(int row) const;
    /// All that is known about it, in sentences.
    QString story(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const api::Secret& secretAt(int row) const { return m_secrets.at(static_cast<std::size_t>(row)); }

    static Cell destinationOf(const api::Secret& secret);
    static Cell expiryOf(const api::Secret& secret);
    static Cell lastUseOf(const api::Secret& secret);
    static QString reachOf(const api::Secret& secret);

    std::vector<api::Secret> m_secrets;
};

} // namespace paddock::ui
