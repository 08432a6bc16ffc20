#include "core/base/sys/core_dumps.h"
#include "core/base/sys/files.h"
#include "core/base/text/bytes.h"
#include "ui/kit/theme.h"
#include "ui/kit/wording.h"
#include "ui/window/app_icon.h"
#include "ui/window/instance.h"
#include "ui/window/main_window.h"
#include "ui/window/translations.h"

#include <QApplication>
#include <csignal>
#include <cstdio>
#include <span>

namespace {

using namespace paddock;

constexpr auto usage = R"(Usage: paddock-gui [FOLDER] [--sandbox NAME]

Opens Paddock's window, on the project that holds FOLDER or on the sandbox NAME.
If the window is open already, that one is used.
Closing the window leaves agents running.

Options:
  --sandbox NAME  Show this sandbox
  --version       Print the version
  -h, --help      Print this help

Environment:
  PADDOCK_THEME   "light" or "dark", in place of the desktop's choice
  PADDOCK_HOME    Keep settings and state in this folder, with a daemon of its own
)";

struct Arguments {
    ui::MainWindow::Opening opening;
    const char* answer = nullptr; ///< Print this, and open nothing.
};

/// By hand, because Qt's parser would change a folder's name that is not valid UTF-8.
Result<Arguments> parse(std::span<char*> words)
{
    Arguments arguments;
    auto& [folder, sandbox] = arguments.opening;
    bool options = true;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string word = words[at];
        if (!options || !word.starts_with('-')) {
            if (!folder.isEmpty())
                return fail(Error::Code::Invalid, "give only one folder");
            folder = ui::wireOf(word.starts_with('/') ? word : sys::joinPath(TRY(sys::realPath(".")), word));
        } else if (word == "--") {
            options = false;
        } else if (word == "--help" || word == "-h") {
            arguments.answer = usage;
        } else if (word == "--version") {
            arguments.answer = "paddock-gui " PADDOCK_VERSION "\n";
        } else if (word.starts_with("--sandbox=")) {
            sandbox = ui::wireOf(word.substr(word.find('=') + 1));
        } else if (word != "--sandbox") {
            return fail(Error::Code::Invalid, "there is no option " + word);
        } else if (++at < words.size()) {
            sandbox = ui::wireOf(words[at]);
        } else {
            return fail(Error::Code::Invalid, "--sandbox needs a name");
        }
    }
    return arguments;
}

int complain(const std::string& message, int status)
{
    std::fprintf(stderr, "paddock-gui: %s\n", text::visible(message).c_str());
    return status;
}

} // namespace

int main(int argc, char** argv)
{
    sys::leaveNoCoreDump();
    const auto arguments = parse(std::span(argv, argc).subspan(std::min(argc, 1)));
    if (!arguments)
        return complain(arguments.error().message() + "; see paddock-gui --help", 2);
    if (arguments->answer)
        return std::fputs(arguments->answer, stdout) < 0 ? 1 : 0;

    const auto places = sys::Places::from(sys::currentEnvironment());
    if (!places)
        return complain(places.error().message(), 1);
    // Qt would abort, with advice about plug-ins.
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        return complain("there is no display to open a window on; in a terminal, use `paddock`", 1);

    std::signal(SIGPIPE, SIG_IGN);
    // A Wayland compositor lets a window come forward only with the token that it gave to this start.
    auto instance = ui::Instance::claim(*places, {{"folder", arguments->opening.folder},
                                                  {"sandbox", arguments->opening.sandbox},
                                                  {"token", qEnvironmentVariable("XDG_ACTIVATION_TOKEN")}});
    if (!instance)
        return complain(instance.error().message(), 1);
    auto& first = *instance;
    if (!first)
        return 0;

    int nameOnly = 1;
    const QApplication application(nameOnly, argv);
    QApplication::setApplicationName("Paddock");
    QApplication::setDesktopFileName("paddock");
    QApplication::setWindowIcon(ui::appIcon());
    ui::installTranslations();
    ui::theme::install();
    ui::MainWindow window(*places, arguments->opening);
    first->serve(&window, [&window](const QJsonObject& later) {
        if (const auto token = later["token"].toString(); !token.isEmpty())
            qputenv("XDG_ACTIVATION_TOKEN", token.toUtf8());
        window.reopen({later["folder"].toString(), later["sandbox"].toString()});
    });
    window.show();
    return QApplication::exec();
}
