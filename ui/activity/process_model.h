#pragma once

#include "core/api/types/ports.h"
#include "core/api/types/process_events.h"
#include "core/api/types/usage.h"
#include "ui/kit/table.h"

#include <QAbstractItemModel>
#include <deque>
#include <memory>
#include <unordered_map>

namespace paddock::ui {

/// The tree of programs that a sandbox has started, built from its events. It keeps every program that
/// still runs, its ancestors, and the latest that ended.
class ProcessModel : public QAbstractItemModel {
    Q_OBJECT
public:
    enum Section { Command, State, Cpu, Memory, Time, SectionCount };
    /// The `seq` of a program's exec event.
    static constexpr int seqRole = Cell::role + 1;
    /// Whether it runs, and the port that it listens on, or 0.
    static constexpr int runsRole = Cell::role + 2;
    static constexpr int portRole = Cell::role + 3;
    static constexpr std::size_t keptEnded = 2000;
    /// Deeper programs are listed beside their ancestor at this depth.
    static constexpr int deepest = 16;

    explicit ProcessModel(QObject* parent = nullptr);
    ~ProcessModel() override;

    /// Announces a batch with one insertion for each parent, not one for each row.
    void add(const std::vector<api::Event>& events);
    /// A process that has run no program counts towards its nearest ancestor that has.
    void setUsage(const std::vector<api::LiveProcess>& processes, qint64 elapsedMs);
    void setPorts(const std::vector<api::PortList::Listener>& listening);
    void clear();

    qint64 running() const { return static_cast<qint64>(m_live.size()); }
    qint64 ended() const { return m_endedCount; }
    qint64 dropped() const { return m_droppedCount; }

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& index) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Node;
    struct Sample {
        qint64 parent = 0;
        qint64 cpuMs = 0;
    };

    Node* nodeAt(const QModelIndex& index) const;
    QModelIndex indexOf(const Node* node, int column = 0) const;
    Cell stateOf(const Node& node) const;

    Node* append(Node* above, int pid, const std::vector<std::string>& argv, const std::string& folder,
                 api::Time time);
    Node* liveNode(qint64 pid) const;
    Node* ownerOf(qint64 pid) const;
    void commandCaught(const api::CommandEvent& event, api::Time time);
    void retire(Node* node);
    void started(const api::ExecEvent& event, qint64 seq, api::Time time);
    void exited(const api::ExitEvent& event);
    /// `pid` waits for the connection. Without one, nobody does any more.
    void setHolder(quint64 connection, std::optional<int> pid);
    void endAll(api::Time time);
    Node* end(qint64 pid);
    void touch(Node* node);
    void publish();
    void trim();
    void sweep(Node* node);

    std::unique_ptr<Node> m_root;
    std::unordered_map<qint64, Node*> m_live;     ///< By pid.
    std::unordered_map<quint64, qint64> m_holds;  ///< The pid behind each held connection.
    std::unordered_map<qint64, Node*> m_asking;   ///< Commands that wait for an answer, by pid.
    std::unordered_map<qint64, Sample> m_samples; ///< By pid.
    std::deque<Node*> m_ended;                    ///< In the order in which they will be dropped.
    std::vector<Node*> m_touched;                 ///< Parents with rows that views have not been told about.
    qint64 m_endedCount = 0;
    qint64 m_droppedCount = 0;
};

} // namespace paddock::ui
