#pragma once

#include "core/supervisor/sandbox.h"

namespace paddock::supervisor {

/// Whether a sandbox may be called so.
bool isValidName(const std::string& name);

/// The list of sandboxes and projects, kept in step with the database.
class Registry : public QObject {
    Q_OBJECT

public:
    explicit Registry(Services& services) : m_services(services) {}

    /// Reads what earlier daemons stored. Whatever was running then is now interrupted.
    Result<> load();
    /// Sentences for the user about what load() had to mend.
    const std::vector<std::string>& mended() const { return m_mended; }

    const std::vector<SandboxPtr>& sandboxes() const { return m_sandboxes; }
    Result<SandboxPtr> find(const std::string& name) const;
    /// Null if there is none.
    SandboxPtr findById(const std::string& id) const;

    /// Checks or chooses the name, and lists a sandbox that is starting.
    Result<SandboxPtr> add(Spec spec);
    /// Stores the record, and announces the change.
    void save(const Sandbox& sandbox);
    /// Once the tasks on its strand are done, keeps a copy of the record beside the workspace.
    void label(const SandboxPtr& sandbox);
    enum class History { Keep, Erase };
    /// Unlists it and deletes its files.
    void remove(const SandboxPtr& sandbox, History history);

    /// Those that the user opened, and those that have a sandbox.
    std::vector<std::string> projects() const;
    void rememberProject(const std::string& path);
    Result<> forgetProject(const std::string& path);

signals:
    void changed(const paddock::supervisor::Sandbox& sandbox);
    void removed(const paddock::supervisor::Sandbox& sandbox);
    void projectsChanged();
    /// A client is about to run a command in it, or to handle its files.
    void used(const paddock::supervisor::SandboxPtr& sandbox);
    /// `sandbox->run` is new, and no command has started in it. What lasts as long as a run begins here.
    void runBegan(const paddock::supervisor::SandboxPtr& sandbox, const paddock::rootfs::Caller& caller);
    /// A run has taken changed settings, which are in `sandbox->policy`.
    void policyChanged(const paddock::supervisor::SandboxPtr& sandbox);

private:
    void list(const store::SandboxRow& row);
    Result<> adoptStrays();
    Result<> recoverFiles();
    std::string chooseName(const std::string& project) const;

    Services& m_services;
    std::vector<SandboxPtr> m_sandboxes;
    std::vector<std::string> m_projects;
    std::vector<std::string> m_mended;
};

} // namespace paddock::supervisor
