#include "ui/viewers/terminal_pane.h"

#include "ui/client/api.h"
#include "ui/client/terminal_options.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"
#include "ui/viewers/clipboard_offer.h"
#include "ui/viewers/file_drop.h"
#include "ui/viewers/find_bar.h"
#include "ui/viewers/terminal_view.h"

#include <QVBoxLayout>

namespace paddock::ui {
namespace {

constexpr qsizetype largestInput = 64 << 10;

} // namespace

TerminalPane::TerminalPane(Api& api, QWidget* parent)
    : QWidget(parent), m_api(api), m_view(new TerminalView), m_placeholder(new Placeholder),
      m_find(new FindBar(tr("Find in the terminal"), this)), m_offer(new ClipboardOffer(this)),
      m_fileDrop(new FileDrop(api, this)), m_fitSoon(new QTimer(this)), m_typing(new QTimer(this))
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_view);
    layout->addWidget(m_placeholder);
    m_placeholder->hide();
    m_find->raise();
    m_offer->raise();
    m_fileDrop->raise();
    setFocusProxy(m_view);
    setAcceptDrops(true);
    setState(State::Detached);

    // Programs redraw everything on each change of size, so a drag of the window's edge is thinned out.
    m_fitSoon->setSingleShot(true);
    m_fitSoon->setInterval(60);
    connect(m_fitSoon, &QTimer::timeout, this, &TerminalPane::fitUnlessTyping);
    m_typing->setSingleShot(true);
    m_typing->setInterval(std::chrono::seconds(3));
    connect(m_typing, &QTimer::timeout, this, [this] {
        if (m_view->grid() != m_fitted.grid)
            m_fitSoon->start();
    });
    connect(m_view, &TerminalView::gridChanged, m_fitSoon, qOverload<>(&QTimer::start));
    theme::onChange(this, [this] { fit(); });
    connect(m_view, &TerminalView::linkActivated, this, &TerminalPane::offerLink);
    connect(m_view, &TerminalView::offered, this, &TerminalPane::fileDrop);
    // The program gets each copy's path as pasted text, as it would from a desktop's terminal.
    connect(m_fileDrop, &FileDrop::arrived, this, [this](const QString& session, const QString& path) {
        if (session == m_session)
            insert(path + ' ');
        else
            m_unpasted[session] += path + ' ';
    });
    connect(m_fileDrop, &FileDrop::failed, this, &TerminalPane::complain);
    connect(m_fileDrop, &FileDrop::appeared, this, &TerminalPane::placeBars);
    connect(m_view, &TerminalView::input, this, [this](const QByteArray& bytes) {
        m_typing->start();
        m_unsent += bytes;
        sendInput();
    });

    connect(m_view, &TerminalView::findRequested, this, [this] {
        m_find->open();
        placeBars();
    });
    connect(m_find, &FindBar::closed, this, [this] {
        m_view->endSearch();
        m_view->setFocus();
    });
    connect(m_find, &FindBar::search, this, [this](const QString& text, FindBar::Step step) {
        // A search starts at the newest output, so the next match is further up.
        const bool found = m_view->find(text, step != FindBar::Step::Previous, step == FindBar::Step::Stay);
        m_find->setOutcome(found || text.isEmpty() ? QString() : tr("No match"));
    });

    connect(m_placeholder, &Placeholder::retry, this, &TerminalPane::attach);
    connect(&api, &Api::connected, this, &TerminalPane::attach);
    connect(&api, &Api::disconnected, this, [this] { setState(State::Detached); });
    connect(&api, &Api::notified, this, &TerminalPane::receive);
}

TerminalPane::~TerminalPane() = default;

void TerminalPane::setSession(const QString& id)
{
    if (id == m_session)
        return;
    if (!m_session.isEmpty())
        m_api.call(api::SessionDetach{bytesOf(m_session)});
    m_session = id;
    m_hasScreen = false;
    m_toInsert = m_unpasted.take(id);
    m_offer->hide();
    m_typing->stop();
    m_view->reset(m_view->grid().height(), m_view->grid().width());
    attach();
}

void TerminalPane::insert(const QString& text)
{
    // How to paste depends on the program's modes, which come with the screen.
    m_toInsert += text;
    if (m_state != State::Running)
        return;
    if (!m_view->screen().modes().bracketedPaste)
        m_toInsert.replace('\n', ' ').replace('\r', ' ');
    m_view->paste(std::exchange(m_toInsert, {}));
}

void TerminalPane::attach()
{
    m_calls = std::make_unique<QObject>();
    m_unsent.clear();
    m_sending = false;
    setState(State::Detached);
    m_placeholder->hide();
    m_view->show();
    if (m_session.isEmpty() || !m_api.isConnected())
        return;
    // What the user types while the reply is on its way is kept.
    m_view->setLive(true);
    m_api.call(api::SessionAttach{bytesOf(m_session)}, m_calls.get(),
               [this](const Result<api::SessionAttach::Reply>& reply) {
                   if (!reply && !m_api.isConnected())
                       return;
                   if (reply && reply->terminal) {
                       setState(reply->exit ? State::Ended : State::Running);
                       repaintFrom(reply->screen);
                       fit();
                       insert({});
                       sendInput();
                       return;
                   }
                   if (m_hasScreen && !reply && reply.error().code() == Error::Code::NotFound)
                       return setState(State::Ended);
                   m_view->hide();
                   m_placeholder->show();
                   if (reply)
                       m_placeholder->showEmpty(tr("This command has no terminal"),
                                                tr("Its output goes to the program that started it."));
                   else if (reply.error().code() == Error::Code::NotFound)
                       m_placeholder->showEmpty(tr("The last screen is no longer kept"));
                   else
                       m_placeholder->showError(tr("The terminal cannot be shown"), sentence(reply.error()),
                                                true);
               });
}

void TerminalPane::repaintFrom(const api::Screen& screen)
{
    m_view->reset(screen.rows, screen.cols);
    m_view->write(screen.repaint.data);
    m_hasScreen = true;
}

void TerminalPane::receive(const api::Notification& arrived)
{
    if (m_state != State::Running)
        return;
    const auto isOurs = [this](const auto& notification) {
        return notification && wireOf(notification->session) == m_session;
    };
    if (const auto output = arrived.as<api::SessionOutput>(); isOurs(output)) {
        if (output->stream == api::OutputStream::Terminal)
            m_view->write(output->data.data);
    } else if (const auto resized = arrived.as<api::SessionResized>(); isOurs(resized)) {
        m_view->resizeScreen(resized->rows, resized->cols);
    } else if (const auto behind = arrived.as<api::SessionRepaint>(); isOurs(behind)) {
        repaintFrom(behind->screen);
    } else if (const auto copied = arrived.as<api::SessionClipboard>(); isOurs(copied)) {
        m_offer->offer(QString::fromStdString(copied->text));
        placeBars();
    } else if (isOurs(arrived.as<api::SessionExit>())) {
        setState(State::Ended);
        fit();
    }
}

void TerminalPane::setState(State state)
{
    m_state = state;
    m_view->setLive(state == State::Running);
}

void TerminalPane::fitUnlessTyping()
{
    if (!m_typing->isActive() || window()->size() != m_fitted.window || m_view->zoom() != m_fitted.zoom ||
        m_view->grid().width() < m_view->screen().cols())
        fit();
}

/// A running program's screen changes size only when the daemon says so, in order with its output.
void TerminalPane::fit()
{
    const QSize grid = m_view->grid();
    if (!isVisible())
        return;
    m_fitted = {grid, window()->size(), m_view->zoom()};
    if (m_state == State::Running)
        m_api.call(api::SessionResize{bytesOf(m_session), terminalOptions(grid)});
    else if (!m_view->screen().alternate())
        m_view->resizeScreen(grid.height(), grid.width());
}

/// One call at a time, so that a long paste waits here for a program that reads slowly.
void TerminalPane::sendInput()
{
    if (m_state != State::Running || m_sending || m_unsent.isEmpty())
        return;
    const QSize grid = m_fitted.grid.isValid() ? m_fitted.grid : m_view->grid();
    const api::SessionInput input{.session = bytesOf(m_session),
                                  .data = {m_unsent.left(largestInput).toStdString()},
                                  .rows = grid.height(),
                                  .cols = grid.width()};
    m_unsent.remove(0, largestInput);
    m_sending = true;
    m_api.call(input, m_calls.get(), [this](const auto&) {
        m_sending = false;
        sendInput();
    });
}

void TerminalPane::showEvent(QShowEvent* /*event*/)
{
    m_typing->stop();
    m_fitSoon->start();
}

void TerminalPane::resizeEvent(QResizeEvent* /*event*/)
{
    placeBars();
}

/// They float, because making room for them would resize the program's screen.
void TerminalPane::placeBars()
{
    const int barWidth = std::min(width() - theme::space(8), fontMetrics().averageCharWidth() * 72);
    const int left = width() - barWidth - theme::space(6);
    int top = theme::space(2);
    for (auto* bar : std::initializer_list<QWidget*>{m_find, m_offer, m_fileDrop}) {
        bar->setGeometry(left, top, barWidth, bar->sizeHint().height());
        top += bar->isHidden() ? 0 : bar->height() + theme::space(2);
    }
}

} // namespace paddock::ui
