#pragma once

#include "tests/support/cli/box_test.h"

namespace paddock::test {

/// A project whose sandboxes may reach a registry on loopback, which has busybox as $IMAGE.
class ContainerTest : public BoxTest {
protected:
    ContainerTest();

    /// `fill` is a script that puts files into its working folder, beside busybox. `settings` is the JSON of
    /// the image's `config`.
    void publish(const std::string& name, const std::string& fill, const std::string& settings) const;
    void writeSettings(const std::string& more) const;
    /// Where the registry keeps its files.
    std::string registryFolder() const { return m_images.path("registry"); }
    /// Files in Paddock's folders that are not the user's.
    std::string foreignFiles() const;

    /// What tests/tools/install.sh has installed.
    static const std::string tools;

private:
    TempFolder m_images;
    Running m_registry;
};

} // namespace paddock::test
