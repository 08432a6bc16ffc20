#pragma once

#include <QObject>

class QDBusVariant;

namespace paddock::ui {

/// Reports the desktop's choice of light or dark, now and when it changes. Qt before 6.5 does not, so
/// this asks the settings portal. Where there is none it stays silent.
class DesktopScheme : public QObject {
    Q_OBJECT
    Q_MOC_INCLUDE(<QDBusVariant>)
public:
    explicit DesktopScheme(QObject* parent);

signals:
    void changed(bool dark);

private slots:
    void settingChanged(const QString& group, const QString& key, const QDBusVariant& value);

private:
    void settingRead(const QDBusVariant& value);
};

} // namespace paddock::ui
