// paddock-keyring get|set|remove NAME: one entry of the desktop's keyring, for the daemon.
// Values pass through standard input and output. Status 3 means that there is no such entry, and 1
// that no keyring answered.
#include "core/base/sys/core_dumps.h"
#include "core/base/sys/fd.h"

#include <QCoreApplication>
#include <qt6keychain/keychain.h>
#include <sys/prctl.h>

namespace {

using namespace paddock;

constexpr int failed = 1;
constexpr int usage = 2;
constexpr int notFound = 3;
constexpr std::size_t longestInput = 64 << 10;

const QString service = QStringLiteral("Paddock");

int finish(QKeychain::Job& job, const char* name)
{
    job.setAutoDelete(false);
    job.setKey(QString::fromUtf8(name));
    QObject::connect(&job, &QKeychain::Job::finished, qApp, &QCoreApplication::quit, Qt::QueuedConnection);
    job.start();
    QCoreApplication::exec();
    if (job.error() == QKeychain::NoError)
        return 0;
    if (job.error() == QKeychain::EntryNotFound)
        return notFound;
    return failed;
}

} // namespace

int main(int argc, char** argv)
{
    sys::leaveNoCoreDump();
    ::prctl(PR_SET_DUMPABLE, 0);
    // libsecret answers through GLib's event loop.
    qunsetenv("QT_NO_GLIB");
    const QCoreApplication application(argc, argv);
    const std::string_view verb = argc == 3 ? argv[1] : "";
    if (verb == "get") {
        QKeychain::ReadPasswordJob job(service);
        const int status = finish(job, argv[2]);
        if (status == 0 && !sys::writeAll(1, job.textData().toStdString()))
            return usage;
        return status;
    }
    if (verb == "set") {
        QKeychain::WritePasswordJob job(service);
        job.setTextData(QString::fromStdString(sys::readAll(0, longestInput).value_or("")));
        return finish(job, argv[2]);
    }
    if (verb == "remove") {
        // Deleting what is not there succeeds.
        QKeychain::ReadPasswordJob lookup(service);
        if (const int status = finish(lookup, argv[2]); status != 0)
            return status;
        QKeychain::DeletePasswordJob job(service);
        return finish(job, argv[2]);
    }
    ignore(sys::writeAll(2, "Paddock runs this program itself; use `paddock secret`.\n"));
    return usage;
}
