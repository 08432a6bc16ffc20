#include "ui/activity/process_model.h"

#include "core/api/types/network_events.h"
#include "core/api/types/process_events.h"
#include "core/api/types/run_events.h"
#include "core/base/text/words.h"
#include "ui/kit/wording.h"

#include <optional>

namespace paddock::ui {
namespace {

constexpr qsizetype longestCommand = 1000;

} // namespace

struct ProcessModel::Node {
    enum class Outcome { Running, Ended, Exited, Signalled, Replaced, Asking, Denied };

    Node* parent = nullptr;
    std::vector<std::unique_ptr<Node>> children;
    int row = 0;
    int depth = 0;
    int published = 0;     ///< How many of the children views know about.
    int keptChildren = 0;  ///< How many are not dropped.
    int firstChanged = -1; ///< The first child to announce, or -1.
    bool fresh = false;    ///< Views have not seen this node.
    bool expired = false;  ///< Old enough to be dropped, once no child is left.

    QString command;
    std::string folder;
    qint64 seq = 0;
    qint64 pid = 0;
    qint64 startMs = 0;
    qint64 durationMs = 0;
    Outcome outcome = Outcome::Running;
    int status = 0; ///< The exit code or the signal.
    int holds = 0;
    int port = 0;
    bool toldToEnd = false;
    std::optional<double> load; ///< In cores.
    std::optional<qint64> memory;

    bool isDropped() const { return expired && keptChildren == 0; }
};

ProcessModel::ProcessModel(QObject* parent) : QAbstractItemModel(parent), m_root(std::make_unique<Node>()) {}

ProcessModel::~ProcessModel() = default;

void ProcessModel::clear()
{
    beginResetModel();
    m_root = std::make_unique<Node>();
    m_live.clear();
    m_holds.clear();
    m_asking.clear();
    m_samples.clear();
    m_ended.clear();
    m_endedCount = 0;
    m_droppedCount = 0;
    endResetModel();
}

void ProcessModel::add(const std::vector<api::Event>& events)
{
    for (const auto& event : events) {
        if (const auto exec = event.as<api::ExecEvent>()) {
            started(*exec, event.seq(), event.time());
        } else if (const auto exit = event.as<api::ExitEvent>()) {
            exited(*exit);
        } else if (const auto command = event.as<api::CommandEvent>()) {
            commandCaught(*command, event.time());
        } else if (const auto signal = event.as<api::SignalEvent>()) {
            if (auto* told = liveNode(signal->pid)) {
                told->toldToEnd = true;
                touch(told);
            }
        } else if (const auto opened = event.as<api::ConnectEvent>()) {
            setHolder(opened->connection,
                      opened->verdict == api::RuleVerdict::Hold ? opened->pid : std::nullopt);
        } else if (const auto closed = event.as<api::DisconnectEvent>()) {
            setHolder(closed->connection, std::nullopt);
        } else if (event.as<api::StartEvent>() || event.as<api::StopEvent>()) {
            endAll(event.time());
        }
    }
    publish();
    trim();
}

void ProcessModel::endAll(api::Time time)
{
    while (!m_live.empty()) {
        auto* node = end(m_live.begin()->first);
        node->durationMs = time.ms - node->startMs;
    }
    for (const auto& [pid, node] : std::exchange(m_asking, {}))
        retire(node);
    m_holds.clear();
    m_samples.clear();
}

ProcessModel::Node* ProcessModel::liveNode(qint64 pid) const
{
    const auto found = m_live.find(pid);
    return found == m_live.end() ? nullptr : found->second;
}

ProcessModel::Node* ProcessModel::append(Node* above, int pid, const std::vector<std::string>& argv,
                                         const std::string& folder, api::Time time)
{
    if (!above)
        above = m_root.get();
    if (above->depth == deepest)
        above = above->parent;
    auto* node = above->children.emplace_back(std::make_unique<Node>()).get();
    node->pid = pid;
    node->startMs = time.ms;
    node->command = shownCommand(argv);
    if (node->command.size() > longestCommand)
        node->command = node->command.left(longestCommand) + u'…';
    node->folder = folder.substr(0, longestCommand);
    node->parent = above;
    node->depth = above->depth + 1;
    node->row = static_cast<int>(above->children.size()) - 1;
    node->fresh = true;
    ++above->keptChildren;
    touch(node);
    return node;
}

void ProcessModel::started(const api::ExecEvent& event, qint64 seq, api::Time time)
{
    const auto pid = event.pid;
    auto* before = end(pid);
    const auto asked = m_asking.extract(pid);
    auto* node = asked ? asked.mapped()
                       : append(before ? before : liveNode(event.ppid), pid, event.argv, event.cwd, time);
    if (asked) {
        node->outcome = Node::Outcome::Running;
        node->startMs = time.ms;
        touch(node);
    }
    if (before) {
        before->outcome = Node::Outcome::Replaced;
        before->durationMs = node->startMs - before->startMs;
    }
    node->seq = seq;
    m_live[pid] = node;
}

// A command that a rule has caught is listed although it has not run. Once allowed, its exec event follows.
void ProcessModel::commandCaught(const api::CommandEvent& event, api::Time time)
{
    if (event.verdict == api::RuleVerdict::Allow)
        return;
    const auto pid = event.pid;
    const auto asked = m_asking.extract(pid);
    const bool denied = event.verdict == api::RuleVerdict::Deny;
    if (asked && !denied)
        retire(asked.mapped());
    auto* above = m_live.contains(pid) ? liveNode(pid) : liveNode(event.ppid);
    auto* node = asked && denied ? asked.mapped() : append(above, pid, event.argv, event.cwd, time);
    if (denied)
        retire(node);
    else
        m_asking[pid] = node;
    node->outcome = denied ? Node::Outcome::Denied : Node::Outcome::Asking;
}

ProcessModel::Node* ProcessModel::ownerOf(qint64 pid) const
{
    for (int step = 0; step < 64 && !m_live.contains(pid) && m_samples.contains(pid); ++step)
        pid = m_samples.at(pid).parent;
    return liveNode(pid);
}

void ProcessModel::setUsage(const std::vector<api::LiveProcess>& processes, qint64 elapsedMs)
{
    const auto before = std::exchange(m_samples, {});
    for (const auto& [pid, node] : m_live) {
        node->load.reset();
        node->memory.reset();
        touch(node);
    }
    // Parents come before their children.
    for (const api::LiveProcess& process : processes) {
        const auto pid = process.pid;
        const auto cpuMs = process.cpuMs;
        m_samples[pid] = {process.ppid, cpuMs};
        auto* node = ownerOf(pid);
        if (!node)
            continue;
        node->memory = node->memory.value_or(0) + static_cast<qint64>(process.memory);
        if (elapsedMs == 0 || before.empty())
            continue;
        const auto spent = std::max<qint64>(cpuMs - (before.contains(pid) ? before.at(pid).cpuMs : 0), 0);
        node->load = node->load.value_or(0) + static_cast<double>(spent) / static_cast<double>(elapsedMs);
    }
    publish();
}

void ProcessModel::setPorts(const std::vector<api::PortList::Listener>& listening)
{
    for (const auto& [pid, node] : m_live)
        if (std::exchange(node->port, 0) != 0)
            touch(node);
    for (const auto& listener : listening) {
        if (auto* node = ownerOf(listener.pid.value_or(0)); node && node->port == 0) {
            node->port = listener.port;
            touch(node);
        }
    }
    publish();
}

void ProcessModel::exited(const api::ExitEvent& event)
{
    auto* node = end(event.pid);
    if (!node)
        return;
    node->durationMs = event.durationMs;
    if (event.signal) {
        node->outcome = Node::Outcome::Signalled;
        node->status = *event.signal;
    } else if (event.exitCode) {
        node->outcome = Node::Outcome::Exited;
        node->status = *event.exitCode;
    }
}

void ProcessModel::setHolder(quint64 connection, std::optional<int> pid)
{
    const auto count = [this](qint64 holder, int step) {
        if (const auto found = m_live.find(holder); found != m_live.end()) {
            found->second->holds = std::max(0, found->second->holds + step);
            touch(found->second);
        }
    };
    if (const auto hold = m_holds.extract(connection))
        count(hold.mapped(), -1);
    if (pid)
        count(m_holds[connection] = *pid, 1);
}

ProcessModel::Node* ProcessModel::end(qint64 pid)
{
    const auto entry = m_live.extract(pid);
    if (!entry)
        return nullptr;
    retire(entry.mapped());
    return entry.mapped();
}

void ProcessModel::retire(Node* node)
{
    node->outcome = Node::Outcome::Ended;
    node->port = 0;
    node->load.reset();
    node->memory.reset();
    m_ended.push_back(node);
    ++m_endedCount;
    touch(node);
}

void ProcessModel::touch(Node* node)
{
    auto& first = node->parent->firstChanged;
    if (first < 0)
        m_touched.push_back(node->parent);
    first = first < 0 ? node->row : std::min(first, node->row);
}

void ProcessModel::publish()
{
    // What is beneath a new row arrives with it, so those parents are settled before any view looks.
    const auto settle = [](Node* node) {
        node->published = static_cast<int>(node->children.size());
        for (int row = node->firstChanged; row < node->published; ++row)
            node->children[row]->fresh = false;
        node->firstChanged = -1;
    };
    auto touched = std::exchange(m_touched, {});
    const auto unseen = std::ranges::partition(touched, [](const Node* node) { return !node->fresh; });
    std::ranges::for_each(unseen, settle);

    for (auto* node : std::ranges::subrange(touched.begin(), unseen.begin())) {
        const int known = node->published;
        if (node->firstChanged < known)
            emit dataChanged(index(node->firstChanged, State, indexOf(node)),
                             index(known - 1, Time, indexOf(node)));
        const int total = static_cast<int>(node->children.size());
        if (total > known)
            beginInsertRows(indexOf(node), known, total - 1);
        settle(node);
        if (total > known)
            endInsertRows();
    }
}

void ProcessModel::trim()
{
    if (m_ended.size() <= keptEnded)
        return;
    for (; m_ended.size() > keptEnded; m_ended.pop_front()) {
        m_ended.front()->expired = true;
        for (auto* node = m_ended.front(); node->isDropped(); node = node->parent) {
            --node->parent->keptChildren;
            ++m_droppedCount;
        }
    }
    sweep(m_root.get());
}

void ProcessModel::sweep(Node* node)
{
    auto& children = node->children;
    for (int last = node->published - 1; last >= 0; --last) {
        if (!children[last]->isDropped()) {
            sweep(children[last].get());
            continue;
        }
        int first = last;
        while (first > 0 && children[first - 1]->isDropped())
            --first;
        beginRemoveRows(indexOf(node), first, last);
        children.erase(children.begin() + first, children.begin() + last + 1);
        node->published = static_cast<int>(children.size());
        for (int row = first; row < node->published; ++row)
            children[row]->row = row;
        endRemoveRows();
        last = first;
    }
}

ProcessModel::Node* ProcessModel::nodeAt(const QModelIndex& index) const
{
    return index.isValid() ? static_cast<Node*>(index.internalPointer()) : m_root.get();
}

QModelIndex ProcessModel::indexOf(const Node* node, int column) const
{
    return node == m_root.get() ? QModelIndex() : createIndex(node->row, column, node);
}

QModelIndex ProcessModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? indexOf(nodeAt(parent)->children[row].get(), column)
                                         : QModelIndex();
}

QModelIndex ProcessModel::parent(const QModelIndex& index) const
{
    return index.isValid() ? indexOf(nodeAt(index)->parent) : QModelIndex();
}

int ProcessModel::rowCount(const QModelIndex& parent) const
{
    return parent.column() > 0 ? 0 : nodeAt(parent)->published;
}

int ProcessModel::columnCount(const QModelIndex&) const
{
    return SectionCount;
}

Cell ProcessModel::stateOf(const Node& node) const
{
    using theme::Color;
    const auto cell = [](const QString& text, Color ink, Symbol symbol, Color symbolInk) {
        return Cell{.text = text, .ink = ink, .symbol = symbol, .symbolInk = symbolInk};
    };
    switch (node.outcome) {
    case Node::Outcome::Asking:
    case Node::Outcome::Running:
        if (node.holds > 0 || node.outcome == Node::Outcome::Asking)
            return cell(tr("waiting for you"), Color::Waiting, Symbol::Diamond, Color::Waiting);
        if (node.toldToEnd)
            return cell(tr("told to end"), Color::Text, Symbol::Ring, Color::Good);
        return cell(node.port > 0 ? tr("port %1 · Open").arg(node.port) : tr("running"), Color::Text,
                    Symbol::Dot, Color::Good);
    case Node::Outcome::Denied:
        return cell(tr("denied"), Color::Bad, Symbol::Cross, Color::Bad);
    case Node::Outcome::Exited:
        return node.status == 0 ? cell(tr("exit 0"), Color::Muted, Symbol::Tick, Color::Muted)
                                : cell(tr("exit %1").arg(node.status), Color::Bad, Symbol::Cross, Color::Bad);
    case Node::Outcome::Signalled:
        if (node.toldToEnd)
            return cell(tr("ended by you"), Color::Muted, Symbol::Square, Color::Muted);
        return cell(tr("signal %1").arg(node.status), Color::Bad, Symbol::Cross, Color::Bad);
    case Node::Outcome::Replaced:
        return cell(tr("handed over"), Color::Muted, Symbol::Right, Color::Muted);
    case Node::Outcome::Ended:
        break;
    }
    return cell(tr("ended"), Color::Muted, Symbol::Dash, Color::Muted);
}

QVariant ProcessModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& node = *nodeAt(index);
    if (role == seqRole)
        return node.seq;
    if (role == runsRole)
        return node.outcome == Node::Outcome::Running;
    if (role == portRole)
        return node.port;
    if (role != Cell::role && role != Qt::DisplayRole && role != Qt::ToolTipRole)
        return {};
    if (index.column() == Cpu)
        return Cell{node.load ? tr("%1%").arg(qRound(*node.load * 100)) : QString()}.data(role);
    if (index.column() == Memory)
        return Cell{node.memory ? shownSize(*node.memory) : QString()}.data(role);
    if (index.column() == State)
        return stateOf(node).data(role);
    if (index.column() == Time) {
        const bool runs = node.outcome == Node::Outcome::Running || node.outcome == Node::Outcome::Asking;
        const auto ms = runs ? text::nowMs() - node.startMs : node.durationMs;
        return Cell{.text = node.outcome == Node::Outcome::Denied ? QString() : shownDuration(ms),
                    .ink = theme::Color::Muted}
            .data(role);
    }
    if (role == Qt::ToolTipRole)
        return plainToolTip(node.command + '\n' +
                            tr("Process %1, in %2").arg(QString::number(node.pid), shownPath(node.folder)));
    return Cell{node.command, theme::Font::Mono}.data(role);
}

QVariant ProcessModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{{tr("Command")},
                                       {tr("State"), 17},
                                       {tr("CPU"), 5, Qt::AlignRight},
                                       {tr("Memory"), 7, Qt::AlignRight},
                                       {tr("Time"), 9, Qt::AlignRight}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

} // namespace paddock::ui
