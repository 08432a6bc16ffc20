#pragma once

#include <QWidget>
#include <functional>

class QHBoxLayout;

namespace paddock::ui {

class Label;
class Mark;
class Spinner;

/// One sentence about what has just happened, with links for what the user may want next.
class Outcome : public QWidget {
    Q_OBJECT
public:
    struct Offer {
        QString text;
        std::function<void()> action;
    };

    explicit Outcome(QWidget* parent = nullptr);

    /// All text is plain.
    void inform(const QString& text, const QList<Offer>& offers = {});
    void showBusy(const QString& text, const QList<Offer>& offers = {});
    void succeed(const QString& text, const QList<Offer>& offers = {});
    void fail(const QString& text, const QList<Offer>& offers = {});
    void clear() { inform({}); }

private:
    Spinner* m_spinner;
    Mark* m_symbol;
    Label* m_text;
    QHBoxLayout* m_offers;
};

} // namespace paddock::ui
