#pragma once

#include "ui/client/api.h"

#include <QTimer>

namespace paddock::ui {

class Caller;

/// A settings file while it is edited, as values or as text. The daemon checks it after each pause.
class PolicyDraft : public QObject {
    Q_OBJECT
public:
    /// `folder` names the project, or is the home for none.
    PolicyDraft(Api& api, QString folder, QObject* parent);

    /// Reads a layer's file, and drops what was not saved.
    void open(const QString& layer);
    /// Follows the file and its trust, unless that would lose an edit.
    void refresh();
    /// Reads the file again, and makes the unsaved changes to its values once more.
    void merge();
    void save();

    const QString& layer() const { return m_layer; }
    /// The replies of policy.read and of the last policy.check. Empty until they are there.
    const QJsonObject& file() const { return m_file; }
    const QJsonObject& checked() const { return m_checked; }
    bool isChecking() const { return m_checking; }
    bool isChanged() const;
    /// False while the text is not TOML.
    bool hasValues() const { return m_hasValues; }
    QJsonValue value(const QStringList& path) const;

    /// An undefined value is removed, and with it the tables that it leaves empty, but for a blueprint's.
    void setValue(const QStringList& path, const QJsonValue& value);
    void setText(const QString& text);

    /// Calls a method that takes a draft, such as policy.preview.
    void call(const QString& method, QJsonObject params, QObject* owner, const Api::Callback& done);
    void withContext(QObject* owner, std::function<void(const QJsonObject&)> use);

signals:
    /// The values are others than were set.
    void replaced();
    void changed();
    void saved(const QJsonArray& changes);
    void failed(const Error& error);

private:
    void read(const std::function<void(const QJsonObject&)>& use);
    void adopt(const QJsonObject& file);
    void checkSoon();
    void check(const std::function<void()>& then = {});

    Api& m_api;
    Caller* m_caller;
    QString m_folder;
    QString m_layer;
    QJsonObject m_file;
    QJsonObject m_checked;
    QString m_text; ///< What the values are written into.
    QJsonObject m_values;
    QJsonObject m_onDisk; ///< The values of m_file.
    bool m_hasValues = false;
    bool m_valuesLead = false; ///< They were edited after the text.
    bool m_checking = false;
    bool m_saving = false;
    int m_revision = 0;
    QTimer m_pause;
};

} // namespace paddock::ui
