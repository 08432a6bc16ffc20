#include "ui/launch/launcher.h"

#include "ui/client/bridge.h"
#include "ui/client/caller.h"
#include "ui/client/state.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"
#include "ui/policy/trust_dialog.h"

namespace paddock::ui {

Launcher::Launcher(Api& api, State& state, std::function<QSize()> grid, QObject* parent)
    : QObject(parent), m_api(api), m_state(state), m_caller(new Caller(this)), m_grid(std::move(grid))
{}

void Launcher::withContext(const std::string& folder, QObject* owner,
                           std::function<void(const api::Context&)> use)
{
    m_caller->withApiContext(folder, owner, std::move(use));
}

api::TerminalOptions Launcher::newTerminal() const
{
    const auto grid = m_grid();
    const auto rgb = [](theme::Color name) { return theme::color(name).rgb() & RGB_MASK; };
    return {grid.height(), grid.width(), {rgb(theme::Color::Text), rgb(theme::Color::Surface)}};
}

Launcher::OnStarted Launcher::afterStart(const std::string& folder, QWidget* owner, const OnStarted& done,
                                         const std::function<void()>& again)
{
    return [=, this](const Result<api::Started>& reply) {
        if (!reply && reply.error().code() == Error::Code::Untrusted)
            return askForTrust(wireOf(folder), owner, [=, why = reply.error().message()](bool trusted) {
                if (trusted)
                    again();
                else
                    done(fail(Error::Code::Cancelled, why));
            });
        done(reply);
        if (!reply)
            return;
        m_state.learn(reply->sandbox);
        emit started(wireOf(reply->sandbox.name));
    };
}

void Launcher::call(const QString& method, const QString& folder, const QJsonObject& params, QObject* owner,
                    const Api::Callback& done)
{
    m_caller->withContext(folder, owner, [=, this](const QJsonObject& context) {
        auto complete = params;
        complete["context"] = context;
        m_api.call(method, complete, owner, done);
    });
}

void Launcher::start(const QString& method, const QString& folder, QJsonObject params, QWidget* owner,
                     const Api::Callback& done)
{
    const auto grid = m_grid();
    const auto rgb = [](theme::Color name) { return static_cast<int>(theme::color(name).rgb() & RGB_MASK); };
    params["terminal"] = QJsonObject{{"rows", grid.height()},
                                     {"cols", grid.width()},
                                     {"foreground", rgb(theme::Color::Text)},
                                     {"background", rgb(theme::Color::Surface)}};
    call(method, folder, params, owner, [=, this](const Api::Reply& reply) {
        if (!reply && reply.error().code() == Error::Code::Untrusted)
            return askForTrust(folder, owner, [=, this](bool trusted) {
                if (trusted)
                    start(method, folder, params, owner, done);
                else
                    done(fail(Error::Code::Cancelled, reply.error().message()));
            });
        done(reply);
        if (!reply)
            return;
        const auto sandbox = (*reply)["sandbox"].toObject();
        m_state.learnSandbox(sandbox);
        emit started(sandbox["name"].toString());
    });
}

void Launcher::askForTrust(const QString& folder, QWidget* owner, const std::function<void(bool)>& answered)
{
    withContext(bytesOf(folder), owner, [=, this](const api::Context& context) {
        auto* dialog = new TrustDialog(m_api, both(context), owner->window());
        connect(dialog, &QDialog::finished, owner,
                [answered](int result) { answered(result == QDialog::Accepted); });
        dialog->open();
    });
}

} // namespace paddock::ui
