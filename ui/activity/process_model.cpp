#include "ui/activity/process_model.h"

#include "core/text/words.h"
#include "ui/common/wording.h"

namespace paddock::ui {
namespace {

constexpr qsizetype longestCommand = 1000;

} // namespace

struct ProcessModel::Node {
    enum class Outcome { Running, Ended, Exited, Signalled, Replaced };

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
    QString folder;
    qint64 seq = 0;
    qint64 pid = 0;
    qint64 startMs = 0;
    qint64 durationMs = 0;
    Outcome outcome = Outcome::Running;
    int status = 0; ///< The exit code or the signal.
    int holds = 0;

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
    m_ended.clear();
    m_endedCount = 0;
    m_droppedCount = 0;
    endResetModel();
}

void ProcessModel::add(const QList<QJsonObject>& events)
{
    for (const auto& event : events) {
        const auto kind = event[u"kind"].toString();
        if (kind == u"exec") {
            started(event);
        } else if (kind == u"exit") {
            exited(event);
        } else if (kind == u"connect" || kind == u"disconnect") {
            held(event);
        } else if (kind == u"start" || kind == u"stop") {
            const auto now = timeOf(event[u"time"]);
            while (!m_live.empty()) {
                auto* node = end(m_live.begin()->first);
                node->durationMs = now - node->startMs;
            }
            m_holds.clear();
        }
    }
    publish();
    trim();
}

void ProcessModel::started(const QJsonObject& event)
{
    auto node = std::make_unique<Node>();
    node->seq = event[u"seq"].toInteger();
    node->pid = event[u"pid"].toInteger();
    node->startMs = timeOf(event[u"time"]);
    node->command = shownCommand(event[u"argv"]);
    if (node->command.size() > longestCommand)
        node->command = node->command.left(longestCommand) + u'…';
    node->folder = shownPath(event[u"cwd"]).left(longestCommand);

    Node* above = m_root.get();
    if (auto* before = end(node->pid)) {
        before->outcome = Node::Outcome::Replaced;
        before->durationMs = node->startMs - before->startMs;
        above = before;
    } else if (const auto found = m_live.find(event[u"ppid"].toInteger()); found != m_live.end()) {
        above = found->second;
    }
    if (above->depth == deepest)
        above = above->parent;

    node->parent = above;
    node->depth = above->depth + 1;
    node->row = static_cast<int>(above->children.size());
    node->fresh = true;
    m_live[node->pid] = node.get();
    ++above->keptChildren;
    above->children.push_back(std::move(node));
    touch(above->children.back().get());
}

void ProcessModel::exited(const QJsonObject& event)
{
    auto* node = end(event[u"pid"].toInteger());
    if (!node)
        return;
    node->durationMs = event[u"duration_ms"].toInteger();
    if (event[u"signal"].isDouble()) {
        node->outcome = Node::Outcome::Signalled;
        node->status = event[u"signal"].toInt();
    } else if (event[u"exit_code"].isDouble()) {
        node->outcome = Node::Outcome::Exited;
        node->status = event[u"exit_code"].toInt();
    }
}

void ProcessModel::held(const QJsonObject& event)
{
    const auto count = [this](qint64 pid, int step) {
        if (const auto found = m_live.find(pid); found != m_live.end()) {
            found->second->holds = std::max(0, found->second->holds + step);
            touch(found->second);
        }
    };
    const auto connection = event[u"connection"].toInteger();
    if (const auto hold = m_holds.extract(connection))
        count(hold.mapped(), -1);
    if (event[u"verdict"] == "hold")
        count(m_holds[connection] = event[u"pid"].toInteger(), 1);
}

ProcessModel::Node* ProcessModel::end(qint64 pid)
{
    const auto entry = m_live.extract(pid);
    if (!entry)
        return nullptr;
    auto* node = entry.mapped();
    node->outcome = Node::Outcome::Ended;
    m_ended.push_back(node);
    ++m_endedCount;
    touch(node);
    return node;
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
    case Node::Outcome::Running:
        return node.holds > 0 ? cell(tr("waiting for you"), Color::Waiting, Symbol::Diamond, Color::Waiting)
                              : cell(tr("running"), Color::Text, Symbol::Dot, Color::Good);
    case Node::Outcome::Exited:
        return node.status == 0 ? cell(tr("exit 0"), Color::Muted, Symbol::Tick, Color::Muted)
                                : cell(tr("exit %1").arg(node.status), Color::Bad, Symbol::Cross, Color::Bad);
    case Node::Outcome::Signalled:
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
    if (index.column() == State)
        return stateOf(node).data(role);
    if (index.column() == Time) {
        const bool runs = node.outcome == Node::Outcome::Running;
        const auto ms = runs ? text::nowMs() - node.startMs : node.durationMs;
        return Cell{.text = shownDuration(ms), .ink = theme::Color::Muted}.data(role);
    }
    if (role == Qt::ToolTipRole)
        return plainToolTip(node.command + '\n' +
                            tr("Process %1, in %2").arg(QString::number(node.pid), node.folder));
    return Cell{node.command, theme::Font::Mono}.data(role);
}

QVariant ProcessModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static const QList<Column> columns{{tr("Command")}, {tr("State"), 15}, {tr("Time"), 9, Qt::AlignRight}};
    return orientation == Qt::Horizontal ? columns.value(section).data(role) : QVariant();
}

} // namespace paddock::ui
