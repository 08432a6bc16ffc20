#include "core/base/sys/process.h"
#include "core/base/text/words.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/world.h"
#include "ui/kit/theme.h"

#include <QApplication>
#include <csignal>
#include <sys/stat.h>

namespace {

using namespace paddock;

/// Listens on the abstract socket alone, which belongs to the test world's network namespace.
sys::Child startDisplay()
{
    const auto xvfb = sys::findProgram("Xvfb", "/usr/bin:/usr/local/bin");
    if (!xvfb)
        throw std::runtime_error("Xvfb is not installed; tests/run.sh installs it");
    auto number = test::must(sys::makePipe());
    sys::SpawnOptions options{.fds = {-1, -1, -1, number.write.get()}};
    options.argv = {*xvfb,      "-displayfd", "3", "-nolisten",   "unix",
                    "-noreset", "-screen",    "0", "1600x1000x24"};
    auto server = test::must(sys::spawn(options));
    number.write.reset();
    const std::string display(text::trim(test::must(sys::readAll(number.read.get(), 64))));
    if (display.empty())
        throw std::runtime_error("Xvfb did not start");
    ::setenv("DISPLAY", (":" + display).c_str(), 1);
    return server;
}

} // namespace

int main(int argc, char** argv)
{
    test::enterWorld(argc, argv);
    std::signal(SIGPIPE, SIG_IGN);
    testing::InitGoogleMock(&argc, argv);
    if (GTEST_FLAG_GET(list_tests))
        return RUN_ALL_TESTS();

    const auto display = startDisplay();
    ::setenv("QT_QPA_PLATFORM", "xcb", 1);
    ::setenv("QT_XCB_GL_INTEGRATION", "none", 1);
    ::setenv("XDG_RUNTIME_DIR", std::getenv("TMPDIR"), 1);
    ::chmod(std::getenv("TMPDIR"), 0700);
    ::setenv("LC_ALL", "C.UTF-8", 1);
    ::setenv("SHELL", "/bin/bash", 1);
    ::unsetenv("QT_QPA_PLATFORMTHEME");
    ::unsetenv("QT_SCALE_FACTOR");
    const QApplication application(argc, argv);
    ui::theme::install();
    return RUN_ALL_TESTS();
}
