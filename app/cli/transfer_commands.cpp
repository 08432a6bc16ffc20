#include "app/cli/automation.h"
#include "app/cli/daemon_link.h"
#include "core/api/types/files.h"
#include "core/base/sys/files.h"

#include <unistd.h>

namespace paddock::cli {
namespace {

constexpr std::size_t transferPiece = 4 << 20;

struct TransferArguments {
    std::string sandbox;
    std::string from;
    std::string to;
    bool force = false;
};

Result<int> uploadFile(const TransferArguments& arguments)
{
    const auto file = TRY(arguments.from == "-" ? sys::duplicate(STDIN_FILENO)
                                                : sys::openAt(AT_FDCWD, arguments.from, O_RDONLY));
    const auto status = TRY(sys::statAt(file.get()));
    if (S_ISDIR(status.st_mode))
        return fail(Error::Code::Invalid,
                    arguments.from + " is a folder; pipe it through tar and `paddock exec`");

    auto daemon = TRY(connectDaemon());
    api::FileUpload upload{.file = {.sandbox = arguments.sandbox,
                                    .path = arguments.to.ends_with('/')
                                                ? arguments.to + sys::baseName(arguments.from)
                                                : arguments.to}};
    upload.file.context = TRY(ownContext());
    if (S_ISREG(status.st_mode))
        upload.mode = (status.st_mode & 0777) | S_IWUSR;
    std::string buffer(transferPiece, '\0');
    for (bool first = true;; first = false) {
        const auto count = sys::retry([&] { return ::read(file.get(), buffer.data(), buffer.size()); });
        TRY(check(count, "reading", arguments.from));
        if (count == 0 && !first)
            return exit_status::done;
        upload.append = !first;
        upload.data.data.assign(buffer, 0, count);
        TRY(daemon.call(upload));
    }
}

Result<> downloadInto(int fd, const TransferArguments& arguments)
{
    auto daemon = TRY(connectDaemon());
    api::FileDownload download{.file = {.sandbox = arguments.sandbox, .path = arguments.from},
                               .length = transferPiece};
    download.file.context = TRY(ownContext());
    // The first size counts, so that a file that keeps growing cannot keep the download going.
    std::optional<std::uint64_t> size;
    for (std::uint64_t offset = 0; !size || offset < *size;) {
        download.offset = static_cast<std::int64_t>(offset);
        const auto piece = TRY(daemon.call(download));
        TRY(sys::writeAll(fd, piece.data.data));
        offset += piece.data.data.size();
        size = piece.end ? offset : size.value_or(piece.size);
    }
    return {};
}

/// The file appears whole or not at all, and is never executable: it has not been reviewed.
Result<int> downloadFile(const TransferArguments& arguments)
{
    if (arguments.to == "-") {
        TRY(downloadInto(STDOUT_FILENO, arguments));
        return exit_status::done;
    }
    const std::string target = sys::isFolder(arguments.to)
                                   ? sys::joinPath(arguments.to, sys::baseName(arguments.from))
                                   : arguments.to;
    if (!arguments.force && sys::statAt(AT_FDCWD, target))
        return fail(Error::Code::Conflict, target + " exists; choose another name, or pass --force");

    const std::string partial = sys::joinPath(sys::parentPath(target), ".paddock-" + sys::randomHex(4));
    const auto file = TRY(sys::openAt(AT_FDCWD, partial, O_WRONLY | O_CREAT | O_EXCL, 0666));
    auto outcome = downloadInto(file.get(), arguments);
    if (outcome)
        outcome = check(::rename(partial.c_str(), target.c_str()), "writing", target);
    if (outcome)
        return exit_status::done;
    ::unlink(partial.c_str());
    return fail(outcome.error());
}

} // namespace

void addTransferCommands(Command top)
{
    const auto arguments = std::make_shared<TransferArguments>();
    const std::string insideHelp = "The file in the sandbox: absolute, or relative to the project";
    top.command("upload", "Copy a file into a sandbox")
        .sandbox(arguments->sandbox)
        .option("file", "FILE", arguments->from, "Your file, or - for standard input")
        .option("path", "PATH", arguments->to, insideHelp)
        .action([arguments] { return uploadFile(*arguments); });
    top.command("download", "Copy a file out of a sandbox, without a review")
        .sandbox(arguments->sandbox)
        .option("path", "PATH", arguments->from, insideHelp)
        .option("file", "FILE", arguments->to, "Where to put it, or - for standard output")
        .flag("-f,--force", arguments->force, "Replace a file that exists")
        .action([arguments] { return downloadFile(*arguments); });
}

} // namespace paddock::cli
