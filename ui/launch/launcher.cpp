#include "ui/launch/launcher.h"

#include "ui/common/caller.h"
#include "ui/state/state.h"

#include <QWidget>

namespace paddock::ui {

Launcher::Launcher(Api& api, State& state, std::function<QSize()> grid, QObject* parent)
    : QObject(parent), m_api(api), m_state(state), m_caller(new Caller(this)), m_grid(std::move(grid))
{}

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
    params["terminal"] = QJsonObject{{"rows", grid.height()}, {"cols", grid.width()}};
    call(method, folder, params, owner, [this, done](const Api::Reply& reply) {
        done(reply);
        if (!reply)
            return;
        const auto sandbox = (*reply)["sandbox"].toObject();
        m_state.learnSandbox(sandbox);
        emit started(sandbox["name"].toString());
    });
}

} // namespace paddock::ui
