#pragma once

#include "core/base/sys/files.h"
#include "core/base/sys/process.h"
#include "core/base/sys/sockets.h"
#include "tests/support/world/expect.h"
#include "tests/support/world/temp_folder.h"

namespace paddock::test {

/// GNOME Keyring, unlocked, on a session bus of its own. Failures throw.
class DesktopKeyring {
public:
    DesktopKeyring()
    {
        // With no folder of services, the bus starts nothing by itself.
        const auto config =
            m_home.write("bus.conf", "<busconfig><type>session</type><listen>" + address() +
                                         "</listen><policy context='default'><allow send_destination='*'/>"
                                         "<allow receive_sender='*'/><allow own='*'/></policy></busconfig>");
        m_bus = must(sys::spawn({.argv = {"/usr/bin/dbus-daemon", "--nofork", "--config-file=" + config}}));
        if (!eventually([&] { return sys::connectUnix(m_home.path("bus")).has_value(); }))
            throw std::runtime_error("the session bus did not start");

        const sys::Environment environment{{"HOME", m_home.path()},
                                           {"XDG_RUNTIME_DIR", m_home.path()},
                                           {"DBUS_SESSION_BUS_ADDRESS", address()}};
        const auto password = must(sys::openAt(AT_FDCWD, m_home.write("password", "made-up"), O_RDONLY));
        m_keyring = must(sys::spawn(
            {.argv = {"/usr/bin/gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"},
             .environment = environment,
             .fds = {password.get()}}));
        const sys::SpawnOptions lookUp{.argv = {"/usr/bin/dbus-send", "--print-reply",
                                                "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
                                                "org.freedesktop.Secret.Service.ReadAlias", "string:default"},
                                       .environment = environment};
        if (!eventually([&] { return must(sys::capture(lookUp, 30000)).output.contains("/collection/"); }))
            throw std::runtime_error("the keyring did not start");
    }

    /// For DBUS_SESSION_BUS_ADDRESS.
    std::string address() const { return "unix:path=" + m_home.path("bus"); }

private:
    TempFolder m_home;
    sys::Child m_bus;
    sys::Child m_keyring;
};

} // namespace paddock::test
