#pragma once

#include "core/supervisor/sandboxes/sandbox.h"

namespace paddock::supervisor {

/// Whether a sandbox may be called so.
bool isValidName(const std::string& name);

/// The list of sandboxes and projects, kept in step with the database.
class Registry : public QObject {
    Q_OBJECT

public:
    explicit Registry(Services& services) : m_services(services) {}

    /// Reads what earlier daemons stored. Whatever was running then, and has not survived, is now
    /// interrupted.
    Result<> load();
    /// Sentences for the user about what load() had to mend.
    const std::vector<std::string>& mended() const { return m_mended; }

    const std::vector<SandboxPtr>& sandboxes() const { return m_sandboxes; }
    Result<SandboxPtr> find(const std::string& name) const;
    /// Null if there is none.
    SandboxPtr findById(const std::string& id) const;

    /// Checks or chooses the name, and lists a sandbox that is starting.
    Result<SandboxPtr> add(Spec spec, Switches switches);
    Result<> rename(const SandboxPtr& sandbox, const std::string& name);
    /// Once the tasks on its strand are done, keeps a copy of its row beside the workspace.
    void label(const SandboxPtr& sandbox);
    enum class History { Keep, Erase };
    /// Deletes the files of one that is listed or set aside, for good.
    void remove(const SandboxPtr& sandbox, History history);

    /// Unlists a stopped sandbox, and leaves its files. Its name is free from then on.
    void putAside(const SandboxPtr& sandbox, bool hasWork);
    /// In the order of their removal.
    const std::vector<SandboxPtr>& setAside() const { return m_setAside; }
    /// The last one removed that has this name, or the one with this id.
    Result<SandboxPtr> findSetAside(const std::string& nameOrId) const;
    /// One that was set aside has turned out to hold work.
    static void noteWork(Sandbox& setAside) { setAside.m_stored.setAsideWithWork = true; }
    /// Lists it again. An empty name is the one that it had.
    Result<> recover(const SandboxPtr& sandbox, const std::string& name);
    /// Both the listed ones and those set aside: all that have files.
    std::vector<SandboxPtr> withFiles() const;

    /// Those that the user opened, and those that have a sandbox.
    std::vector<std::string> projects() const;
    void rememberProject(const std::string& path);
    Result<> forgetProject(const std::string& path);

signals:
    void changed(const paddock::supervisor::Sandbox& sandbox);
    void removed(const paddock::supervisor::Sandbox& sandbox);
    /// Before changed().
    void renamed(const std::string& oldName);
    /// Follows removed(), unless the files are deleted.
    void wasSetAside();
    void recovered(const paddock::supervisor::SandboxPtr& sandbox);
    void projectsChanged();
    /// A client is about to run a command in it, or to handle its files.
    void used(const paddock::supervisor::SandboxPtr& sandbox);
    /// Its run is new, and has no command and no grant yet, or it is adopted. What lasts as long as a run
    /// begins here, and must not need what another feature begins.
    void runBegan(const paddock::supervisor::SandboxPtr& sandbox);
    /// A run has taken changed settings, which are in its policy().
    void policyChanged(const paddock::supervisor::SandboxPtr& sandbox);

private:
    friend class Sandbox;

    /// Stores it, and announces the change.
    void save(const Sandbox& sandbox);
    void list(const database::SandboxRow& row);
    void unlist(const SandboxPtr& sandbox, bool withFinalDiff);
    Result<> checkName(const std::string& name) const;
    Result<> adoptStrays();
    void takeSurvivors();
    Result<> recoverFiles();
    std::string chooseName(const std::string& project);

    Services& m_services;
    std::vector<SandboxPtr> m_sandboxes;
    std::vector<SandboxPtr> m_setAside;
    std::vector<std::string> m_projects;
    std::map<std::string, std::int64_t> m_usedNames;
    std::vector<std::string> m_mended;
};

} // namespace paddock::supervisor
