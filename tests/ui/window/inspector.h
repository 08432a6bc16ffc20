#pragma once

#include <QObject>

class QWidget;

namespace paddock::test {

/// While it lives, it looks at each widget that is shown, in dialogs too. The test fails if a control has no
/// accessible name, or if QAbstractItemModelTester complains of a view's model.
class Inspector : public QObject {
public:
    Inspector();

    bool checksModels = true;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    static void inspect(QWidget& widget);
};

} // namespace paddock::test
