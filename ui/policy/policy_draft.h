#pragma once

#include "core/api/types/policy_edit.h"
#include "ui/client/api.h"

#include <QTimer>
#include <QVariant>

namespace paddock::ui {

class Caller;

/// A settings file while it is edited, as values or as text. The daemon checks it after each pause.
class PolicyDraft : public QObject {
    Q_OBJECT
public:
    using Changes = std::vector<api::PolicyCheck::Change>;
    using OnChecked = std::function<void(const Result<api::PolicyCheck::Reply>&)>;

    /// `folder` names the project, or is the home for none.
    PolicyDraft(Api& api, QString folder, QObject* parent);

    /// Reads a layer's file, and drops what was not saved.
    void open(api::PolicyLayer layer);
    /// Follows the file and its trust, unless that would lose an edit.
    void refresh();
    /// Reads the file again, and makes the unsaved changes to its values once more.
    void merge();
    void save();

    /// Empty until one is opened.
    std::optional<api::PolicyLayer> layer() const { return m_layer; }
    bool isRead() const { return !m_file.file.empty(); }
    bool isChecked() const { return m_checked.text || m_checked.problem; }
    /// The file as it was read, and the result of the last check. They are empty until then.
    const api::PolicyRead::Reply& file() const { return m_file; }
    const api::PolicyCheck::Reply& checked() const { return m_checked; }
    bool isChecking() const { return m_checking; }
    bool isChanged() const;
    /// False while the text is not TOML.
    bool hasValues() const { return m_hasValues; }
    QVariant value(const QStringList& path) const;

    /// An invalid value is removed, and with it the tables that it leaves empty, but for a blueprint's.
    void setValue(const QStringList& path, const QVariant& value);
    void setText(std::string text);

    /// Checks other content than the draft's, as the same file.
    void checkOther(const api::PolicyContent& content, QObject* owner, const OnChecked& done);
    /// Previews a sandbox under the draft.
    void preview(api::PolicyPreview params, QObject* owner,
                 std::function<void(const Result<api::PolicyPreview::Reply>&)> done);
    void withContext(QObject* owner, std::function<void(const api::Context&)> use);

signals:
    /// The values are others than were set.
    void replaced();
    void changed();
    void saved(const paddock::ui::PolicyDraft::Changes& changes);
    void failed(const Error& error);

private:
    void withFile(QObject* owner, std::function<void(const api::PolicyFile&)> use);
    api::PolicyContent content() const;
    void read(const std::function<void(const api::PolicyRead::Reply&)>& use);
    void adopt(const api::PolicyRead::Reply& file);
    void checkSoon();
    void check(const std::function<void()>& then = {});
    void write();

    Api& m_api;
    Caller* m_caller;
    QString m_folder;
    std::optional<api::PolicyLayer> m_layer;
    api::PolicyRead::Reply m_file;
    api::PolicyCheck::Reply m_checked;
    std::string m_text; ///< What the values are written into.
    QVariantMap m_values;
    QVariantMap m_onDisk; ///< The values of m_file.
    bool m_hasValues = false;
    bool m_valuesLead = false; ///< They were edited after the text.
    bool m_checking = false;
    bool m_saving = false;
    int m_revision = 0;
    QTimer m_pause;
};

} // namespace paddock::ui
