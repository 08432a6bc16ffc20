#pragma once

#include "core/api/types/policy_edit.h"
#include "ui/kit/painting.h"

#include <QMap>
#include <QWidget>

class QVBoxLayout;

namespace paddock::ui {

/// What a sandbox can reach, must ask for and cannot reach, in plain words.
class ReachSummary : public QWidget {
    Q_OBJECT
public:
    explicit ReachSummary(QWidget* parent = nullptr);

    void present(const api::PolicyPreview::Reply& preview);
    /// In place of a summary.
    void say(const QString& words);

private:
    void beginGroup(const QString& title, Symbol symbol, theme::Color ink);
    void addLine(const QString& pattern, const QString& code = {});
    /// Adds a line only if one of the keys has a value.
    void addValues(const QString& pattern, std::initializer_list<const char*> keys);
    QString valueOf(const char* key) const { return m_values.value(key).value(0); }
    void addReached(bool hasImage);
    void addWithheld();

    QVBoxLayout* m_rows;
    QMap<QString, QStringList> m_values;
    QString m_heading; ///< Until the group's first line.
    Symbol m_symbol = Symbol::None;
    theme::Color m_ink = theme::Color::Text;
};

} // namespace paddock::ui
