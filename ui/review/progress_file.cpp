#include "ui/review/progress_file.h"

#include <QCoreApplication>
#include <QFile>
#include <QFutureWatcher>
#include <QPromise>
#include <QThreadPool>

namespace paddock::ui {
namespace {

QThreadPool& progressThread()
{
    static auto* const pool = [] {
        auto* made = new QThreadPool(QCoreApplication::instance());
        made->setMaxThreadCount(1);
        return made;
    }();
    return *pool;
}

template <typename Value>
void inTurn(QObject* context, std::function<Value()> work, std::function<void(const Value&)> done)
{
    const auto promise = std::make_shared<QPromise<Value>>();
    auto* watcher = new QFutureWatcher<Value>(context);
    QObject::connect(watcher, &QFutureWatcherBase::finished, watcher, [watcher, done = std::move(done)] {
        watcher->deleteLater();
        done(watcher->result());
    });
    watcher->setFuture(promise->future());
    promise->start();
    progressThread().start([promise, work = std::move(work)] {
        promise->addResult(work());
        promise->finish();
    });
}

} // namespace

ProgressFile::ProgressFile(const std::string& stateFolder, const QString& sandbox)
    : m_path(QFile::decodeName(stateFolder.c_str()) + "/reviews/" + sandbox.toUtf8().toPercentEncoding() +
             ".json")
{}

void ProgressFile::load(const QString& identity, QObject* context,
                        const std::function<void(const Progress&)>& done) const
{
    inTurn<Progress>(context, [path = m_path, identity] { return Progress::load(path, identity); }, done);
}

void ProgressFile::save(const QString& identity, const Progress& progress, QObject* context,
                        const std::function<void()>& failed) const
{
    inTurn<bool>(
        context, [path = m_path, identity, progress] { return progress.save(path, identity); },
        [failed](bool saved) {
            if (!saved)
                failed();
        });
}

void ProgressFile::remove() const
{
    progressThread().start([path = m_path] { QFile::remove(path); });
}

} // namespace paddock::ui
