#include "ui/review/progress_file.h"

#include "core/base/text/words.h"
#include "ui/kit/wording.h"

#include <QCoreApplication>
#include <QDir>
#include <QFile>
#include <QFutureWatcher>
#include <QJsonDocument>
#include <QJsonValue>
#include <QPromise>
#include <QThreadPool>
#include <QUrl>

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

/// A file is called NAME@CREATED, then "+WORK" if it has one, percent-encoded. 0.1.0 left out "@CREATED".
struct ProgressName {
    QString sandbox;
    QString created;
    QString work;

    static ProgressName of(const QFileInfo& file)
    {
        const auto stem = file.completeBaseName();
        const auto owner = stem.section("%2B", 0, 0);
        return {owner.section('@', 0, 0), owner.section('@', 1), stem.mid(owner.size())};
    }
};

QDir progressFolder(const std::string& stateFolder)
{
    return {QFile::decodeName(stateFolder.c_str()) + "/reviews"};
}

QString identityIn(const QFileInfo& file)
{
    QFile in(file.filePath());
    return QJsonDocument::fromJson(in.open(QFile::ReadOnly) ? in.readAll() : "")["identity"].toString();
}

void takeOverEarlierFile(const QFileInfo& wanted, const QString& identity)
{
    if (wanted.exists())
        return;
    const auto own = ProgressName::of(wanted);
    for (const auto& file : wanted.dir().entryInfoList({"*.json"}, QDir::Files)) {
        const auto other = ProgressName::of(file);
        if (other.work == own.work &&
            (other.created.isEmpty() ? identityIn(file) == identity : other.created == own.created)) {
            QFile::rename(file.filePath(), wanted.filePath());
            return;
        }
    }
}

} // namespace

ProgressFile::ProgressFile(const std::string& stateFolder, const api::Sandbox& sandbox, const QString& work)
    : m_path(progressFolder(stateFolder)
                 .filePath(QUrl::toPercentEncoding(wireOf(sandbox.name)) + '@' +
                           QString::number(sandbox.created.ms) +
                           QUrl::toPercentEncoding(work.isEmpty() ? QString() : '+' + work) + ".json"))
{}

void ProgressFile::load(const QString& identity, QObject* context,
                        const std::function<void(const Progress&)>& done) const
{
    const auto read = [path = m_path, identity] {
        takeOverEarlierFile(QFileInfo(path), identity);
        return Progress::load(path, identity);
    };
    inTurn<Progress>(context, read, done);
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

void ProgressFile::removeAll(const std::string& stateFolder, const std::string& name,
                             const std::vector<api::Sandbox>& listed)
{
    QStringList living;
    for (const auto& sandbox : listed)
        living << QString::number(sandbox.created.ms) << wireOf(text::timestamp(sandbox.created.ms));
    progressThread().start([stateFolder, living, gone = QString(QUrl::toPercentEncoding(wireOf(name)))] {
        for (const auto& file : progressFolder(stateFolder).entryInfoList({"*.json"}, QDir::Files))
            if (const auto parts = ProgressName::of(file);
                parts.sandbox == gone &&
                !living.contains(parts.created.isEmpty() ? identityIn(file) : parts.created))
                QFile::remove(file.filePath());
    });
}

} // namespace paddock::ui
